// What follows only a run that has left nothing behind and lost nothing: --release, and then --remove.
import { asFailure } from "../model/errors.js";
import { STEP_TYPE } from "../model/events.js";
import { removesStack } from "../model/plan.js";
import type { Run } from "./run.js";
import type { Verification } from "./verify.js";

/** Gives whether the stack was removed. */
export async function finish(
  { decision, progress, engine, signal }: Run,
  { vanished }: Verification,
): Promise<boolean> {
  const { plan, releasedLast, resources } = decision;
  const unfinished =
    vanished.length > 0 || [...progress.items].some(([id, { status }]) => status !== "done" && !releasedLast.has(id));
  if (unfinished && removesStack(plan)) progress.warn("The stack is not removed, as the run is incomplete.");
  if (unfinished || signal.aborted) return false;

  if (releasedLast.size > 0) {
    const failure = await engine
      .forget([...releasedLast].map((id) => resources.get(id)!))
      .then(() => undefined, asFailure);
    for (const id of releasedLast) {
      if (failure) progress.fail(id, failure);
      else progress.finish(id);
    }
    if (failure) return false;
  }

  // The plan has already said what holds the stack.
  if (!removesStack(plan)) return false;
  const id = progress.addStep({ id: "remove", type: STEP_TYPE, name: `remove stack ${plan.stacks.join(", ")}` });
  const failure = await engine.removeStack().then(() => undefined, asFailure);
  if (failure) progress.fail(id, failure);
  else progress.finish(id);
  return !failure;
}
