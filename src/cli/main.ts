#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { Refusal } from "../model/errors.js";
import { EXIT } from "./exit-codes.js";
import { type DestroyFlags, type PlanFlags, addPlanFlags, parseDuration } from "./flags.js";
import { plain } from "./terminal.js";

// The AWS SDK's notice about its future releases is not something that a user of this one can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
// A reader that goes away, such as `head`, must not end a teardown halfway.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
const commands = () => import("./commands.js");

const program = new Command("teardown")
  .description("Deletes a Kubernetes cluster and its cloud infrastructure, and nothing that is not yours.")
  .version(version)
  .exitOverride()
  .addHelpText(
    "after",
    `
Examples:
  teardown plan --stack dev
  teardown destroy --stack dev --cwd infra --cluster-name dev-eu
  teardown destroy --stack pr-42 --yes --json --timeout 10m

Exit codes: 0 all gone, 1 something remains, 2 refused with nothing changed, 130 interrupted.`,
  );

addPlanFlags(program.command("plan").description("show what would go and stay, and why; changes nothing"))
  .option("--json", "print the plan as one JSON document")
  .action(async (flags: PlanFlags) => void (process.exitCode = await (await commands()).planCommand(flags)));

addPlanFlags(program.command("destroy").description("plan, ask, delete and verify"))
  .option("-y, --yes", "do not ask")
  .option("--timeout <duration>", "how long any one wait or retry may last (default: 20m)", parseDuration)
  .option("--json", "print one event a line; the last is the report")
  .action(async (flags: DestroyFlags) => void (process.exitCode = await (await commands()).destroyCommand(flags)));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.complete : EXIT.refused;
  else if (error instanceof Refusal) {
    console.error(`error: ${plain(error.message)}`);
    process.exitCode = EXIT.refused;
  } else {
    // Only the stack is printed: an SDK's error object can carry a request, credentials included.
    const lines = String(error instanceof Error ? error.stack : error).split("\n");
    console.error(`internal error: ${lines.map(plain).join("\n")}`);
    process.exitCode = EXIT.incomplete;
  }
}
