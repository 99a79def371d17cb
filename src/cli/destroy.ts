import { type DestroyOptions, destroy, readPlan } from "../index.js";
import { askToDestroy } from "./menu.js";
import { runConfirmed } from "./running.js";

export interface DestroyFlags extends Omit<DestroyOptions, "confirm"> {
  readonly json?: boolean;
  readonly yes?: boolean;
  readonly timeout?: number;
  readonly plan?: string;
}

export async function destroyCommand({
  json,
  yes,
  timeout,
  plan: planFile,
  ...options
}: DestroyFlags): Promise<number> {
  const approved = planFile === undefined ? undefined : await readPlan(planFile);
  return runConfirmed(
    { json, yes },
    (plan, planIsOnScreen) => askToDestroy(plan, options.cwd, planIsOnScreen),
    (controls) => destroy({ ...options, approved, timeoutMs: timeout, ...controls }),
  );
}
