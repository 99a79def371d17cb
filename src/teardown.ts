// observe -> plan -> confirm -> execute -> verify
import { PulumiEngine } from "./adapters/pulumi/engine.js";
import { Hooks } from "./execute/hooks.js";
import { SYSTEM_CLOCK, execute } from "./execute/index.js";
import { choicesIn } from "./model/choices.js";
import { Refusal } from "./model/errors.js";
import { DEFAULT_TIMEOUT_MS, type DestroyOptions, type PlanOptions } from "./model/options.js";
import { type Plan, hasWork } from "./model/plan.js";
import type { Report } from "./model/report.js";
import { listOf } from "./model/words.js";
import { overseenPlan, overseenRun } from "./oversight.js";
import { boundBy } from "./plan/index.js";
import { prepareFromFiles, prepareLive } from "./prepare.js";

export { readPlan } from "./adapters/plan-file.js";
export { explain } from "./plan/index.js";

/** Says what a destroy would delete and keep, and why. It changes nothing, and rejects with a Refusal. */
export async function plan(options: PlanOptions): Promise<Plan> {
  return overseenPlan(await (options.state?.length ? prepareFromFiles(options) : prepareLive(options)), options);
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
  const { journal, access, ...prepared } = await prepareLive(withApproved(options));
  const overseen = await overseenRun(prepared, options);
  const decision = approved ? boundBy(approved, overseen.decision) : overseen.decision;
  if (decision.objections.length > 0)
    throw new Refusal(`ExistsAndValidates refuses the run: ${listOf(decision.objections)}.`);
  emit({ type: "plan", plan: decision.plan });

  const answer = hasWork(decision.plan) ? await confirm(decision.plan) : true;
  if (answer === "replan") return destroy(options);
  if (answer !== true) throw new Refusal("The plan was not confirmed. Nothing was deleted.");

  const { stack } = prepared;
  const [clock, signal] = [SYSTEM_CLOCK, options.signal ?? new AbortController().signal];
  const mask = (text: string) => stack.secrets.mask(text);
  const hooks = new Hooks(overseen.hooks, { plan: decision.plan, clock, timeoutMs, signal, emit, mask });
  await hooks.beforeDestroy();

  const engine = new PulumiEngine(stack);
  // A run on another part of the stack does not settle what an interrupted teardown still owes.
  const { only, phase } = decision.plan.choices;
  const ownsJournal = !(only ?? phase) || decision.ending.length > 0;
  async function preflight() {
    if (!hasWork(decision.plan)) return;
    await engine.preflight(decision);
    if (ownsJournal) await journal.write(decision.ending.map(({ memory }) => memory));
  }
  const result = await execute(decision, { ...access, engine, clock, hooks }, { emit, preflight, timeoutMs, signal });
  if (ownsJournal && result.outcome === "complete") await journal.clear();
  const report = await hooks.afterwards(result);
  emit({ type: "report", report });
  return report;
}
