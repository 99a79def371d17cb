// npm run up -- --stack NAME: deploys one stack through the automation API, creating it if need be.
import { parseArgs } from "node:util";
import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";

const USAGE = "Usage: npm run up -- --stack NAME [--cwd DIR]";

function readArguments() {
  const options = { stack: { type: "string" }, cwd: { type: "string" }, help: { type: "boolean" } } as const;
  try {
    const { values } = parseArgs({ options });
    if (values.stack && !values.help) return { stackName: values.stack, workDir: values.cwd ?? process.cwd() };
    console.error(USAGE);
    return process.exit(values.help ? 0 : 2);
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    return process.exit(2);
  }
}

const target = readArguments();
let engineSpoke = false;
try {
  const stack = await LocalWorkspace.createOrSelectStack(target);
  const onOutput = (text: string) => {
    engineSpoke = true;
    process.stdout.write(text);
  };
  await stack.up({ onOutput, showSecrets: false, color: process.stdout.isTTY ? "always" : "never" });
} catch (error) {
  // The SDK's message repeats all that the engine has printed.
  console.error(engineSpoke ? `Stack ${target.stackName} was not deployed.` : (error as Error).message);
  process.exitCode = 1;
}
