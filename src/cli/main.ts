#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError, Option } from "commander";
import { Refusal } from "../model/errors.js";
import { addCheckCommand } from "./check-command.js";
import { addTriggerUninstall } from "./cluster-commands.js";
import type { DestroyFlags } from "./destroy.js";
import { EXIT } from "./exit-codes.js";
import { addPlanFlags, addStackFlags, parseDuration, repeated } from "./flags.js";
import { addGcCommand } from "./gc.js";
import type { MarkFlags } from "./marking.js";
import type { PlanFlags } from "./plan.js";
import { plain } from "./terminal.js";

// The AWS SDK's notice about its future releases is not something that a user of this one can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
// A reader that goes away, such as `head`, must not end a teardown halfway.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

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
  teardown explain --stack dev vpc
  teardown protect --stack dev "*-backups" --reason "audit"
  teardown destroy --stack pr-42 --yes --json --timeout 10m
  teardown destroy --stack "pr-*" --older-than 72h --remove --yes

Exit codes: 0 all gone, 1 something remains, 2 refused with nothing changed, 130 interrupted.`,
  );

const STATE_FLAG = ["--state <file>", "an export or a checkpoint, in place of a stack; repeatable"] as const;
const exitWith = (code: number) => void (process.exitCode = code);

addPlanFlags(program.command("plan").description("show what would go and stay, and why; changes nothing"))
  .option(...STATE_FLAG, repeated)
  .option("--out <file>", "also save the plan, for destroy --plan")
  .addOption(new Option("--format <format>", "how to print it (default: text)").choices(["text", "json", "markdown"]))
  .option("--json", "the same as --format json")
  .action(async (flags: PlanFlags) => exitWith(await (await import("./plan.js")).planCommand(flags)));

addPlanFlags(program.command("destroy").description("plan, ask, delete and verify"))
  .option("--plan <file>", "do no more than this saved plan")
  .option("-y, --yes", "do not ask")
  .option("--timeout <duration>", "how long any one wait or retry may last (default: 20m)", parseDuration)
  .option("--report <file>", "also write a timeline of the run, as one HTML page")
  .option("--json", "print one event a line; the last is the report")
  .action(async (flags: DestroyFlags) => exitWith(await (await import("./destroy.js")).destroyCommand(flags)));

addPlanFlags(program.command("explain").description("say why a resource goes or stays, and how to change that"))
  .argument("<resource>", "a name, type, URN or cloud id")
  .option(...STATE_FLAG, repeated)
  .option("--json", "print one JSON document")
  .action(async (resource: string, flags: PlanFlags) =>
    exitWith(await (await import("./plan.js")).explainCommand(resource, flags)),
  );

for (const [verb, description] of [
  ["protect", "keep resources from every destroy"],
  ["unprotect", "lift a protection, or declare an import or a disk ours"],
] as const) {
  addStackFlags(program.command(verb).description(description))
    .argument("[selectors...]", "names, types or URNs, with * for any text (default: a checklist)")
    .option("--reason <text>", "recorded with the mark")
    .option("-y, --yes", "do not ask")
    .action(async (selectors: string[], flags: MarkFlags) =>
      exitWith(await (await import("./marking.js")).markCommand(verb, selectors, flags)),
    );
}

addCheckCommand(program);
addGcCommand(program);
addTriggerUninstall(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.complete : EXIT.refused;
  else if (error instanceof Error && error.name === "ExitPromptError") process.exitCode = EXIT.interrupted;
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
