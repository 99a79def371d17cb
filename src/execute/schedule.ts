// Starts each step as soon as its own predecessors are done, and keeps the engine busy beside them.
import { isDefined } from "../model/collections.js";
import { postOrder } from "../model/graph.js";
import type { Step } from "../model/plan.js";
import { drain } from "./drain.js";
import { EngineLane } from "./engine-lane.js";
import type { Run } from "./run.js";
import { Stranded } from "./stranded.js";
import { sweep } from "./sweep.js";

export async function schedule(run: Run): Promise<void> {
  const { decision, progress, clock, signal } = run;
  const steps = new Map(decision.plan.steps.map((step) => [step.id, step]));
  // Workloads and leftovers are the business of their drain or sweep.
  const isScheduled = (id: string) => steps.has(id) || (decision.resources.has(id) && !decision.releasedLast.has(id));
  const order = postOrder(progress.items.keys(), (id) => progress.get(id).after).filter(isScheduled);
  const stranded = new Stranded(run);
  const lane = new EngineLane(run, order.map((id) => decision.resources.get(id)).filter(isDefined), stranded);

  async function perform(step: Step): Promise<void> {
    const cluster = decision.ending.find(({ id }) => id === step.cluster)!;
    progress.start(step.id);
    if (step.kind === "hook") return run.hooks!.afterDrain(step, progress);
    if (step.kind === "sweep") return sweep(run, cluster, step);
    if (!(await drain(run, cluster))) stranded.add(cluster.objects);
    if (!signal.aborted) progress.finish(step.id);
  }

  const running = new Set<Promise<void>>();
  const track = (work: Promise<void>) => {
    const tracked = work.then(() => void running.delete(tracked));
    running.add(tracked);
    return tracked;
  };
  let engineRun: Promise<void> | undefined;

  while (!signal.aborted) {
    for (const id of order) {
      const [{ status, after }, step] = [progress.get(id), steps.get(id)];
      if (status !== "pending" || !(step ?? stranded.has(id))) continue;
      if (!after.every((other) => !isScheduled(other) || progress.isPast(other))) continue;
      if (!step) progress.strand(id);
      else if (step.kind === "barrier") progress.finish(id);
      else void track(perform(step));
    }
    const now = clock.now();
    if (!engineRun || !running.has(engineRun)) {
      const started = lane.start(now);
      engineRun = started && track(started);
    }
    const retryAt = lane.nextRetry(now);
    if (running.size === 0 && retryAt === undefined) break;

    const woken = new AbortController();
    const timer = retryAt === undefined ? [] : [clock.sleep(retryAt - now, AbortSignal.any([signal, woken.signal]))];
    await Promise.race([...running, ...timer, progress.changed()]);
    woken.abort();
  }
  await Promise.all(running);
  if (!signal.aborted) await stranded.release();
}
