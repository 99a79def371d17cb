import { type Choices, SWEEP_MODES } from "./choices.js";
import { Refusal } from "./errors.js";
import type { TeardownEvent } from "./events.js";
import type { Plan } from "./plan.js";

export interface PlanOptions extends Choices {
  /** A short or a fully qualified stack name. */
  readonly stack: string;
  /** The Pulumi project's folder. Default: the working directory. */
  readonly cwd?: string;
  /** A file that gives access to the cluster, for a state that holds no usable kubeconfig. */
  readonly kubeconfig?: string;
}

export interface DestroyOptions extends PlanOptions {
  /** Asked once, unless there is nothing to do. Anything but true refuses the run. */
  readonly confirm: (plan: Plan) => boolean | Promise<boolean>;
  /** How long any one wait or retry may last. It never cuts a delete in progress. Default: 20 minutes. */
  readonly timeoutMs?: number;
  readonly onEvent?: (event: TeardownEvent) => void;
  /** Lets the deletes in progress finish, and starts no more. */
  readonly signal?: AbortSignal;
}

export const DEFAULT_TIMEOUT_MS = 20 * 60_000;

/** An empty value, as from an unset shell variable, must not pass for a left-out one. */
export function checkOptions(options: PlanOptions & Partial<DestroyOptions>): void {
  if (!options.stack?.trim()) throw new Refusal("No stack is named. Give one with --stack.");
  const texts = { "--cwd": options.cwd, "--kubeconfig": options.kubeconfig, "--cluster-name": options.clusterName };
  for (const [flag, value] of Object.entries(texts)) if (value?.trim() === "") throw new Refusal(`${flag} is empty.`);
  if (!SWEEP_MODES.includes(options.sweep ?? "owned"))
    throw new Refusal(`--sweep is one of ${SWEEP_MODES.join(", ")}.`);
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  if (!(Number.isFinite(timeoutMs) && timeoutMs > 0)) throw new Refusal("--timeout must be longer than zero.");
}
