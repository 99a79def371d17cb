// The library's public face. The helpers for Pulumi programs are in "cluster-teardown/marks".
export { type CheckOptions, check } from "./check.js";
export { withDebug } from "./operation.js";
export { type GcClusterOptions, type GcPlanOptions, gcCluster, planGcCluster } from "./gc-cloud.js";
export { type GcSecretsOptions, type GcSecretsPlanOptions, gcSecrets, planGcSecrets } from "./gc-secrets.js";
export { protect, unprotect } from "./protection.js";
export { savePlan } from "./save-plan.js";
export { destroy, explain, plan, readPlan } from "./teardown.js";
export { type HeldObject, type UninstallOptions, type UninstallResult, triggerUninstall } from "./uninstall.js";
export { planMarkdown } from "./views/markdown.js";
export { planText } from "./views/plan-view.js";
export { reportText } from "./views/report-view.js";
export { type Timeline, recordTimeline } from "./views/timeline.js";
export { Refusal, StackInUse } from "./model/errors.js";
export type { Choices, Lifecycle, Phase, SweepMode } from "./model/choices.js";
export type { TeardownEvent } from "./model/events.js";
export type { HookAnswer, HookCall, HookFunction, HookPoint, NamedHook, PlannedHook } from "./model/hooks.js";
export type { DestroyOptions, MarkOptions, PlanOptions, StackSelection } from "./model/options.js";
export type {
  Action,
  Blocker,
  Consequence,
  DiskDetails,
  Explanation,
  Plan,
  PlannedCluster,
  PlannedResource,
  Reason,
  ReasonCode,
  Step,
  Subject,
} from "./model/plan.js";
export type { CheckResult, Finding } from "./model/policy.js";
export type { StackUse } from "./model/stack-names.js";
export type { Disk, Remaining, Report } from "./model/report.js";
