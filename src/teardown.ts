// observe -> plan -> confirm -> execute -> verify
import { resolve } from "node:path";
import { Journal } from "./adapters/journal.js";
import { observe } from "./adapters/observe.js";
import { PulumiEngine } from "./adapters/pulumi/engine.js";
import { PulumiStack } from "./adapters/pulumi/stack.js";
import { SYSTEM_CLOCK, execute } from "./execute/index.js";
import { Refusal } from "./model/errors.js";
import { DEFAULT_TIMEOUT_MS, type DestroyOptions, type PlanOptions, checkOptions } from "./model/options.js";
import { type Plan, hasWork } from "./model/plan.js";
import type { Report } from "./model/report.js";
import { decide, findClusters } from "./plan/index.js";

async function prepare(options: PlanOptions) {
  checkOptions(options);
  const workDir = resolve(options.cwd ?? ".");
  const stack = await PulumiStack.open(options.stack, workDir);
  const { resources, warnings } = stack;
  const journal = new Journal(stack.files, resources);
  const clusters = findClusters(resources, options, await journal.read());
  const { live, ...access } = await observe(resources, clusters, { workDir, kubeconfig: options.kubeconfig });
  const decision = decide({ stacks: [stack.name], resources, clusters, warnings, live }, options);
  return { stack, journal, access, decision };
}

/** Says what a destroy would delete and keep, and why. It changes nothing, and rejects with a Refusal. */
export async function plan(options: PlanOptions): Promise<Plan> {
  return (await prepare(options)).decision.plan;
}

/** A Refusal means that nothing changed. Once anything may have, the result is a report. */
export async function destroy(options: DestroyOptions): Promise<Report> {
  const { confirm, onEvent: emit = () => {}, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const { stack, journal, access, decision } = await prepare(options);
  const engine = new PulumiEngine(stack);
  emit({ type: "plan", plan: decision.plan });
  if (hasWork(decision.plan) && (await confirm(decision.plan)) !== true) {
    throw new Refusal("The plan was not confirmed. Nothing has changed.");
  }

  async function preflight() {
    if (!hasWork(decision.plan)) return;
    await engine.preflight(decision);
    await journal.write(decision.ending.map(({ memory }) => memory));
  }
  const signal = options.signal ?? new AbortController().signal;
  const report = await execute(
    decision,
    { ...access, engine, clock: SYSTEM_CLOCK },
    { emit, preflight, timeoutMs, signal },
  );
  if (report.outcome === "complete") await journal.clear();
  emit({ type: "report", report });
  return report;
}
