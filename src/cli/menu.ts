// What `destroy` asks before it deletes.
import { type Plan, Refusal, type StackInUse, explain } from "../index.js";
import { unique } from "../model/collections.js";
import { describeUse } from "../model/stack-names.js";
import { listOf } from "../model/words.js";
import { explanationText } from "./explain-view.js";
import { markCommand } from "./marking.js";
import { planText } from "./plan-view.js";
import { ask, containsWords, hasTerminal, say } from "./prompts.js";
import { nameOf } from "./report-view.js";
import { painterFor, plain } from "./terminal.js";

const CHOICES = [
  { value: "proceed", name: "Proceed" },
  { value: "protect", name: "Protect resources, and plan again" },
  { value: "unprotect", name: "Unprotect resources, and plan again" },
  { value: "explain", name: "Explain a verdict" },
  { value: "cancel", name: "Cancel" },
] as const;

async function explainOne(plan: Plan, cwd: string | undefined): Promise<void> {
  const choices = plan.resources
    .filter(({ bookkeeping }) => !bookkeeping)
    .map((each) => ({ name: `${nameOf(each)} (${each.action})`, value: each.id }));
  if (choices.length === 0) return say("The plan holds no resource to explain.");
  const id = await ask<string>({
    type: "search",
    message: "Which resource?",
    source: (term) => choices.filter(({ name }) => containsWords(name, term)),
  });
  say(`\n${explanationText(explain(plan, id)[0]!, cwd, painterFor(process.stderr))}\n`);
}

const pickStack = async (stacks: readonly string[]) =>
  stacks.length === 1
    ? stacks[0]
    : ask<string>({
        type: "select",
        message: "In which stack?",
        choices: stacks.map((value) => ({ name: plain(value), value })),
        default: stacks[0]!,
      });

/** Whether to plan again with the stacks that use the selected ones. */
export async function askToInclude({ uses }: StackInUse): Promise<boolean> {
  say(uses.map((use) => `Still in use: ${plain(describeUse(use))}.`).join("\n"));
  const users = unique(uses.map(({ user }) => user));
  const choices = [
    { value: "cancel", name: "Cancel" },
    { value: "include", name: `Include ${plain(listOf(users, 5))}, and plan again` },
  ];
  return (await ask<string>({ type: "select", message: "What now?", choices, default: "cancel" })) === "include";
}

/** `planIsOnScreen` is false when the plan went into a pipe. */
export async function askToDestroy(
  plan: Plan,
  cwd: string | undefined,
  planIsOnScreen: boolean,
): Promise<boolean | "replan"> {
  if (!hasTerminal())
    throw new Refusal(
      "There is no terminal to confirm in. Pass --yes to destroy without a prompt. Nothing has changed.",
    );
  if (!planIsOnScreen) say(`${planText(plan, painterFor(process.stderr))}\n`);
  const { stacks } = plan;
  const [what, phrase] =
    stacks.length === 1 ? ["the stack's name", stacks[0]!] : ["how many there are", `${stacks.length} stacks`];
  for (;;) {
    const choice = await ask<(typeof CHOICES)[number]["value"]>({
      type: "select",
      message: "What now?",
      choices: [...CHOICES],
      default: "cancel",
    });
    if (choice === "cancel") return false;
    if (choice === "proceed")
      return (
        (
          await ask<string>({
            type: "input",
            message: `Type ${what} (${plain(phrase)}) to destroy ${stacks.length === 1 ? "it" : "them"}:`,
          })
        ).trim() === phrase
      );
    try {
      if (choice === "explain") await explainOne(plan, cwd);
      else
        return await markCommand(choice, [], { stack: await pickStack(stacks), cwd }, process.stderr).then(
          () => "replan",
        );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(plain(error.message));
    }
  }
}
