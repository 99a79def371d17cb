import { idsOf } from "../model/collections.js";
import { criticalPath } from "../model/critical-path.js";
import { typicalSeconds } from "../model/kinds/durations.js";
import type { Plan } from "../model/plan.js";

/** Adds how long the longest chain of deletes typically takes, and what is on it. */
export function withEstimate(plan: Plan): Plan {
  const going = plan.resources.filter(({ action }) => action !== "keep");
  const { path, length } = criticalPath([...going, ...plan.steps], typicalSeconds);
  return { ...plan, estimate: { seconds: length, criticalPath: idsOf(path.filter(typicalSeconds)) } };
}
