// What needs no engine and no cloud.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../files.js";
import { entriesOf } from "../sandbox/timed/backend.js";
import { TEARDOWN, inTurns, timed } from "./measure.js";

const RESOURCES = 50_000;
const CHAIN = 10_000;
const PRINT_PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

export async function help() {
  const node =
    (...args) =>
    () =>
      timed(process.execPath, args);
  const [measured, baseline] = await inTurns(15, node(TEARDOWN, "--help"), node("-e", ""));
  return [{ work: "--help", goal: 3, measured: measured.seconds, baseline: baseline.seconds, of: "a bare Node" }];
}

/** One deep chain, and groups of fifty that each depend on a subnet. Every entry has tags, an ARN and a pasted id. */
function largeState() {
  const idOf = (index) => `sg-${index.toString(16).padStart(17, "0")}`;
  const specs = Array.from({ length: RESOURCES }, (_, index) => {
    const earlier = index < CHAIN ? index - 1 : index % 50 === 0 ? CHAIN - 1 : index - (index % 50);
    const type = index % 50 === 0 ? "aws:ec2/subnet:Subnet" : "aws:ec2/securityGroup:SecurityGroup";
    const inputs = {
      name: `resource-${index}`,
      description: "Managed by Pulumi",
      tags: { team: "platform" },
      ...(index > 0 && { peerId: idOf(earlier) }),
    };
    const outputs = { arn: `arn:aws:ec2:us-east-1:123456789012:security-group/${idOf(index)}` };
    return [
      `resource-${index}`,
      [
        type,
        {
          id: idOf(index),
          on: index > 0 ? [`resource-${earlier}`] : [],
          inputs,
          outputs,
          protect: index === CHAIN / 2,
        },
      ],
    ];
  });
  return { version: 3, deployment: { resources: entriesOf("large", "bench", Object.fromEntries(specs)) } };
}

export async function planning() {
  const cwd = scratchFolder();
  const file = join(cwd, "state.json");
  // Indented as `pulumi stack export` does it.
  writeFileSync(file, JSON.stringify(largeState(), null, 4));
  const node =
    (...args) =>
    async () => {
      const { seconds, errors } = await timed(process.execPath, ["--import", PRINT_PEAK, ...args], { cwd });
      return { seconds, megabytes: Number(errors) / 1024 };
    };
  const parseOnly = node("-e", "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))", file);
  const [measured, baseline] = await inTurns(3, node(TEARDOWN, "plan", "--state", file), parseOnly);
  const [work, of] = ["plan --state of 50,000 resources", "parsing the file"];
  return [
    { work, goal: 8, measured: measured.seconds, baseline: baseline.seconds, of },
    { work: `${work}, memory`, goal: 4, measured: measured.megabytes, baseline: baseline.megabytes, of, unit: "MB" },
  ];
}
