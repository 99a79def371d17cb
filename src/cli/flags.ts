import { type Command, InvalidArgumentError, Option } from "commander";
import type { PlanOptions } from "../index.js";
import { SWEEP_MODES } from "../model/choices.js";

export interface PlanFlags extends PlanOptions {
  readonly json?: boolean;
}

export interface DestroyFlags extends PlanFlags {
  readonly yes?: boolean;
  readonly timeout?: number;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function parseDuration(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)];
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit!]!, 0);
  if (parts.map(([part]) => part).join("") === text && ms > 0) return ms;
  throw new InvalidArgumentError("Give a duration above zero with its unit, such as 90s, 20m or 1h30m.");
}

/** Silently taking the last of two stacks would destroy a different set than the caller meant. */
function once(value: string, previous: string | undefined): string {
  if (previous === undefined) return value;
  throw new InvalidArgumentError("Give this flag only once.");
}

export function addPlanFlags(command: Command): Command {
  return command
    .option("-s, --stack <name>", "the stack, by its short or fully qualified name", once)
    .option("--cwd <dir>", "the Pulumi project's folder (default: here)")
    .option("--cluster-name <name>", "say that the stack is this cluster, by its controllers' name for it", once)
    .option("--kubeconfig <file>", "access to the cluster, if the state has none")
    .addOption(
      new Option("--sweep <mode>", "which load balancers outside the state go").choices(SWEEP_MODES).default("owned"),
    )
    .option("--no-drain", "do not delete LoadBalancer Services first")
    .option("--delete-volumes", "also delete the disks and snapshots in the state");
}
