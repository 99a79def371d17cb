import { type GcSecretsPlanOptions, type Plan, Refusal, gcSecrets, planGcSecrets } from "../index.js";
import { EXIT } from "./exit-codes.js";
import { planText } from "./plan-view.js";
import { ask, hasTerminal, say } from "./prompts.js";
import { runConfirmed } from "./running.js";
import { painterFor, toJson } from "./terminal.js";

export interface GcSecretsFlags extends Omit<GcSecretsPlanOptions, "namespaces"> {
  readonly namespace?: readonly string[];
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly timeout?: number;
  readonly json?: boolean;
}

async function askToGoAhead(plan: Plan, planIsOnScreen: boolean): Promise<boolean> {
  if (!hasTerminal())
    throw new Refusal(
      "There is no terminal to confirm in. Pass --yes to go ahead without a prompt. Nothing has changed.",
    );
  if (!planIsOnScreen) say(`${planText(plan, painterFor(process.stderr))}\n`);
  return ask<boolean>({ type: "confirm", message: "Go ahead?", default: false });
}

export async function gcSecretsCommand({
  dryRun,
  yes,
  timeout,
  json,
  namespace,
  ...rest
}: GcSecretsFlags): Promise<number> {
  const options = { ...rest, namespaces: namespace };
  if (!dryRun)
    return runConfirmed({ json, yes }, askToGoAhead, (controls) =>
      gcSecrets({ ...options, ...controls, timeoutMs: timeout }),
    );
  const plan = await planGcSecrets(options);
  console.log(json ? toJson(plan) : planText(plan, painterFor(process.stdout)));
  return EXIT.complete;
}
