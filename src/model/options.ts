import { type Choices, LIFECYCLES, PHASES, SWEEP_MODES } from "./choices.js";
import { Refusal } from "./errors.js";
import type { TeardownEvent } from "./events.js";
import type { HookOptions } from "./hooks.js";
import type { Consequence, Plan } from "./plan.js";
import { didYouMean } from "./suggest.js";

export interface StackOptions {
  /** A short or a fully qualified stack name. */
  readonly stack?: string;
  /** The Pulumi project's folder, where teardown.yaml is too. Default: the working directory. */
  readonly cwd?: string;
}

interface LiveOptions extends StackOptions, Choices, HookOptions {
  /** A file that gives access to the cluster, for a state that holds no usable kubeconfig. */
  readonly kubeconfig?: string;
}

export interface PlanOptions extends LiveOptions {
  /** Exports or checkpoints to plan from, in place of a stack. Nothing is contacted. */
  readonly state?: readonly string[];
}

export interface DestroyOptions extends LiveOptions {
  /** Asked unless there is nothing to do. `replan` plans again and asks again. Anything else but true refuses the run. */
  readonly confirm: (plan: Plan) => boolean | "replan" | Promise<boolean | "replan">;
  /** The most that the run may do. It also gives the stack and the choices that are left out here. */
  readonly approved?: Plan;
  /** How long any one wait or retry may last. It never cuts a delete in progress. Default: 20 minutes. */
  readonly timeoutMs?: number;
  readonly onEvent?: (event: TeardownEvent) => void;
  /** Lets the deletes in progress finish, and starts no more. */
  readonly signal?: AbortSignal;
}

export interface MarkOptions extends StackOptions {
  /** Or a function that picks them from the plan as it stands. */
  readonly selectors: readonly string[] | ((plan: Plan) => Promise<readonly string[]>);
  /** Recorded with the mark. A function is asked once something is picked. */
  readonly reason?: string | (() => Promise<string>);
  /** Asked before anything is written. Default: go ahead. */
  readonly confirm?: (consequence: Consequence) => boolean | Promise<boolean>;
}

export const DEFAULT_TIMEOUT_MS = 20 * 60_000;

function requireOneOf(what: string, value: unknown, allowed: readonly string[]): void {
  if (value === undefined || allowed.includes(value as string)) return;
  throw new Refusal(
    `${what} must be one of ${allowed.join(", ")}.${typeof value === "string" ? didYouMean(value, allowed) : ""}`,
  );
}

function checkChoices({ sweep, phase, only, release, lifecycleOverrides = {}, ...rest }: Choices): void {
  requireOneOf("--sweep", sweep, SWEEP_MODES);
  requireOneOf("--phase", phase, PHASES);
  for (const [type, lifecycle] of Object.entries(lifecycleOverrides))
    requireOneOf(`The lifecycle of ${type}`, lifecycle ?? "", LIFECYCLES);
  const { remove, drain, deleteVolumes, forceFinalizers } = rest;
  const switches = { release, remove, drain, deleteVolumes, forceFinalizers };
  for (const [name, value] of Object.entries(switches)) {
    if (value !== undefined && typeof value !== "boolean") throw new Refusal(`${name} must be true or false.`);
  }
  const isSelectors =
    Array.isArray(only) && only.length > 0 && only.every((each) => typeof each === "string" && each.trim());
  if (only !== undefined && !isSelectors) throw new Refusal("--only is empty.");
  if (release && (only || phase))
    throw new Refusal("--release cannot go with --only or --phase: it would drop all that is not selected.");
}

/** An empty value, as from an unset shell variable, must not pass for a left-out one. */
export function checkOptions(options: PlanOptions & Pick<DestroyOptions, "timeoutMs">): void {
  const { stack, state, cwd, kubeconfig, clusterName, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  if (state?.length && (stack ?? kubeconfig) !== undefined)
    throw new Refusal("--state contacts nothing, so it cannot go with --stack or --kubeconfig.");
  if (!state?.length && !stack?.trim()) throw new Refusal("No stack is named. Give one with --stack.");
  for (const [flag, value] of Object.entries({
    "--cwd": cwd,
    "--kubeconfig": kubeconfig,
    "--cluster-name": clusterName,
  })) {
    if (value !== undefined && (typeof value !== "string" || value.trim() === ""))
      throw new Refusal(`${flag} is empty.`);
  }
  if (!(Number.isFinite(timeoutMs) && timeoutMs > 0)) throw new Refusal("--timeout must be longer than zero.");
  checkChoices(options);
}
