import { type Plan, Refusal } from "../index.js";
import { planText } from "./plan-view.js";
import { painterFor, plain } from "./terminal.js";

/** The prompt goes to standard error, so that standard output can be piped. `planIsOnScreen` says if that is seen. */
export async function confirmByName(plan: Plan, planIsOnScreen: boolean): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new Refusal(
      "There is no terminal to confirm in. Pass --yes to destroy without a prompt. Nothing has changed.",
    );
  }
  if (!planIsOnScreen) process.stderr.write(`${planText(plan, painterFor(process.stderr))}\n\n`);
  const name = plan.stacks.join(",");
  const { default: inquirer } = await import("inquirer");
  const prompt = inquirer.createPromptModule({ output: process.stderr });
  const { typed } = await prompt<{ typed: string }>({
    type: "input",
    name: "typed",
    message: `Type the stack's name (${plain(name)}) to destroy it:`,
  });
  return typed.trim() === name;
}
