// The guards and hooks that watch over one plan.
import { dirname } from "node:path";
import type { ConfigFile } from "./adapters/config/file.js";
import { commandHook } from "./adapters/hook-command.js";
import { readStackTags } from "./adapters/pulumi/stack-tags.js";
import type { PulumiStack } from "./adapters/pulumi/stack.js";
import type { Decision } from "./model/decision.js";
import { Refusal } from "./model/errors.js";
import { HOOK_POINTS, type HookOptions, functionHooks } from "./model/hooks.js";
import { type Plan, hasWork } from "./model/plan.js";
import { globMatcher } from "./model/selector.js";
import { brokenGuards, missingPlan, stackNames } from "./plan/guards.js";
import { requireApprovedHooks, withHooks } from "./plan/hooks.js";

interface Prepared {
  readonly file: ConfigFile;
  readonly decision: Decision;
  /** Absent for a plan from files. */
  readonly stack?: PulumiStack;
}

async function oversee({ file: { config, path }, decision, stack }: Prepared, options: HookOptions) {
  const declared = config.hooks.filter((hook) => stackNames(decision).some(globMatcher(hook.stack ?? "*")));
  const given = [...declared.map((hook) => commandHook(hook, dirname(path))), ...functionHooks(options)];
  const hooks = HOOK_POINTS.flatMap((point) => given.filter(({ at }) => at === point));
  const stackTags = stack && config.guards.neverDestroy?.tags ? await readStackTags(stack) : {};
  return { hooks, decision: withHooks(decision, hooks), broken: brokenGuards(config.guards, decision, stackTags) };
}

/** The plan with its hooks, and with a warning for each guard that would refuse it. */
export async function overseenPlan(prepared: Prepared, options: HookOptions): Promise<Plan> {
  const { decision, broken } = await oversee(prepared, options);
  const refusals = broken.map((why) => `teardown.yaml forbids a destroy: ${why}.`);
  return { ...decision.plan, warnings: [...decision.plan.warnings, ...refusals] };
}

/** The decision with its hooks, or a Refusal. */
export async function overseenRun(prepared: Prepared, options: HookOptions & { readonly approved?: Plan }) {
  const { hooks, decision, broken } = await oversee(prepared, options);
  const { approved } = options;
  const whys = [...broken, ...(approved ? [] : missingPlan(prepared.file.config.guards, decision))];
  if (whys.length > 0) throw new Refusal(`teardown.yaml forbids this run: ${whys.join("; ")}. Nothing has changed.`);
  if (approved) requireApprovedHooks(approved, decision.plan, hooks);
  return { hooks: hasWork(decision.plan) ? hooks : [], decision };
}
