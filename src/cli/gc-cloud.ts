import { type GcPlanOptions, type Plan, Refusal, gcCluster, planGcCluster } from "../index.js";
import { EXIT } from "./exit-codes.js";
import { planText } from "./plan-view.js";
import { ask, hasTerminal, say } from "./prompts.js";
import { runConfirmed } from "./running.js";
import { painterFor, plain, toJson } from "./terminal.js";

export interface GcCloudFlags extends Partial<GcPlanOptions> {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly timeout?: number;
  readonly json?: boolean;
}

async function askToSweep(plan: Plan, planIsOnScreen: boolean): Promise<boolean> {
  if (!hasTerminal())
    throw new Refusal("There is no terminal to confirm in. Pass --yes to sweep without a prompt. Nothing has changed.");
  if (!planIsOnScreen) say(`${planText(plan, painterFor(process.stderr))}\n`);
  const { name } = plan.clusters[0]!;
  const typed = await ask<string>({ type: "input", message: `Type the cluster's name (${plain(name)}) to sweep it:` });
  return typed.trim() === name;
}

export async function gcCloudCommand({ dryRun, yes, timeout, json, ...rest }: GcCloudFlags): Promise<number> {
  // The library refuses what is missing.
  const options = rest as GcPlanOptions;
  if (!dryRun)
    return runConfirmed({ json, yes }, askToSweep, (controls) =>
      gcCluster({ ...options, ...controls, timeoutMs: timeout }),
    );
  const plan = await planGcCluster(options);
  console.log(json ? toJson(plan) : planText(plan, painterFor(process.stdout)));
  return EXIT.complete;
}
