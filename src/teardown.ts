// observe -> plan -> confirm -> execute -> verify
import { PulumiEngine } from "./adapters/pulumi/engine.js";
import { SYSTEM_CLOCK, execute } from "./execute/index.js";
import { choicesIn } from "./model/choices.js";
import { Refusal } from "./model/errors.js";
import { DEFAULT_TIMEOUT_MS, type DestroyOptions, type PlanOptions } from "./model/options.js";
import { type Plan, hasWork } from "./model/plan.js";
import type { Report } from "./model/report.js";
import { listOf } from "./model/words.js";
import { boundBy } from "./plan/index.js";
import { prepareFromFiles, prepareLive } from "./prepare.js";

export { readPlan } from "./adapters/plan-file.js";
export { explain } from "./plan/index.js";

/** Says what a destroy would delete and keep, and why. It changes nothing, and rejects with a Refusal. */
export async function plan(options: PlanOptions): Promise<Plan> {
  return (await (options.state?.length ? prepareFromFiles(options) : prepareLive(options))).decision.plan;
}

function withApproved({ approved, ...options }: DestroyOptions): DestroyOptions {
  if (!approved) return options;
  const shortName = (stack: string) => stack.split("/").at(-1);
  const stack = options.stack ?? approved.stacks[0] ?? "";
  if (approved.stacks.map(shortName).join() !== shortName(stack)) {
    throw new Refusal(`The approved plan is for stack ${listOf(approved.stacks)}, not for ${stack} alone.`);
  }
  return { ...options, ...choicesIn(approved.choices), ...choicesIn(options), stack };
}

/** A Refusal means that nothing changed. Once anything may have, the result is a report. */
export async function destroy(options: DestroyOptions): Promise<Report> {
  const { confirm, approved, onEvent: emit = () => {}, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const { stack, journal, access, ...prepared } = await prepareLive(withApproved(options));
  const decision = approved ? boundBy(approved, prepared.decision) : prepared.decision;
  if (decision.objections.length > 0)
    throw new Refusal(`ExistsAndValidates refuses the run: ${listOf(decision.objections)}.`);
  emit({ type: "plan", plan: decision.plan });

  const answer = hasWork(decision.plan) ? await confirm(decision.plan) : true;
  if (answer === "replan") return destroy(options);
  if (answer !== true) throw new Refusal("The plan was not confirmed. Nothing was deleted.");

  const engine = new PulumiEngine(stack);
  // A run on another part of the stack does not settle what an interrupted teardown still owes.
  const { only, phase } = decision.plan.choices;
  const ownsJournal = !(only ?? phase) || decision.ending.length > 0;
  async function preflight() {
    if (!hasWork(decision.plan)) return;
    await engine.preflight(decision);
    if (ownsJournal) await journal.write(decision.ending.map(({ memory }) => memory));
  }
  const signal = options.signal ?? new AbortController().signal;
  const report = await execute(
    decision,
    { ...access, engine, clock: SYSTEM_CLOCK },
    { emit, preflight, timeoutMs, signal },
  );
  if (ownsJournal && report.outcome === "complete") await journal.clear();
  emit({ type: "report", report });
  return report;
}
