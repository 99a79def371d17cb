// The library's public face. The helpers for Pulumi programs are in "cluster-teardown/marks".
export { destroy, plan } from "./teardown.js";
export { Refusal } from "./model/errors.js";
export type { SweepMode } from "./model/choices.js";
export type { TeardownEvent } from "./model/events.js";
export type { DestroyOptions, PlanOptions } from "./model/options.js";
export type {
  Action,
  Blocker,
  Plan,
  PlannedCluster,
  PlannedResource,
  Reason,
  ReasonCode,
  Step,
  Subject,
} from "./model/plan.js";
export type { Remaining, Report } from "./model/report.js";
