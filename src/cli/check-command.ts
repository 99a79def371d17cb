import type { Command } from "commander";
import type { CheckOptions } from "../index.js";
import { EXIT } from "./exit-codes.js";
import { addStackFlags, repeated } from "./flags.js";
import { painterFor, toJson } from "./terminal.js";

export function addCheckCommand(program: Command): void {
  addStackFlags(
    program.command("check").description("run the policy rules on deployed state; exits 1 on a mandatory finding"),
  )
    .option("--state <file>", "an export or a checkpoint, in place of a stack; repeatable", repeated)
    .option("--cluster-name <name>", "say that the stack is this cluster")
    .option("--json", "print one JSON document")
    .action(async ({ json, ...options }: CheckOptions & { json?: boolean }) => {
      const [{ check }, { checkText }] = await Promise.all([import("../index.js"), import("./check-view.js")]);
      const result = await check(options);
      console.log(json ? toJson(result, 2) : checkText(result, painterFor(process.stdout)));
      process.exitCode = result.passed ? EXIT.complete : EXIT.incomplete;
    });
}
