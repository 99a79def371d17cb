import { type DestroyOptions, StackInUse, type TeardownEvent, destroy, readPlan } from "../index.js";
import { type SelectionFlags, withSelection } from "./flags.js";
import { askToDestroy, askToInclude } from "./menu.js";
import { hasTerminal } from "./prompts.js";
import { runConfirmed } from "./running.js";

export interface DestroyFlags extends Omit<DestroyOptions, "confirm">, SelectionFlags {
  readonly json?: boolean;
  readonly yes?: boolean;
  readonly timeout?: number;
  readonly plan?: string;
  readonly report?: string;
}

export async function destroyCommand(flags: DestroyFlags): Promise<number> {
  const { json, yes, timeout, plan: planFile, report: reportFile, ...options } = flags;
  const approved = planFile === undefined ? undefined : await readPlan(planFile);
  const page = reportFile === undefined ? undefined : await (await import("./timeline.js")).recordTo(reportFile);
  try {
    return await runConfirmed(
      { json, yes },
      (plan, planIsOnScreen) => askToDestroy(plan, options.cwd, planIsOnScreen),
      (controls) => {
        const onEvent = (event: TeardownEvent) => [controls.onEvent, page].forEach((listener) => listener?.(event));
        return destroy({ ...withSelection(options), approved, timeoutMs: timeout, ...controls, onEvent });
      },
    );
  } catch (error) {
    const mayAsk = !yes && !approved && hasTerminal();
    if (error instanceof StackInUse && mayAsk && (await askToInclude(error)))
      return destroyCommand({ ...flags, withDependents: true });
    throw error;
  }
}
