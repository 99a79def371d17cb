// Each command gives its exit code.
import { type Plan, Refusal, destroy, plan } from "../index.js";
import { confirmByName } from "./confirm.js";
import { EXIT } from "./exit-codes.js";
import type { DestroyFlags, PlanFlags } from "./flags.js";
import { planText } from "./plan-view.js";
import { jsonPrinter, textPrinter } from "./printers.js";
import { painterFor, toJson } from "./terminal.js";

export async function planCommand({ json, ...options }: PlanFlags): Promise<number> {
  const made = await plan(options);
  console.log(json ? toJson(made, 2) : planText(made, painterFor(process.stdout)));
  return EXIT.complete;
}

/** The first signal lets the deletes in progress finish. The second does not wait. */
function abortOnSignals(controller: AbortController): void {
  const interrupt = () => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    console.error("\nStopping once the deletes in progress have ended. Interrupt again to stop at once.");
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
}

export async function destroyCommand({ json, yes, timeout, ...options }: DestroyFlags): Promise<number> {
  const printer = json ? jsonPrinter(process.stdout) : textPrinter(process.stdout);
  const interruption = new AbortController();
  async function confirm(made: Plan): Promise<boolean> {
    if (!yes && !(await confirmByName(made, !json && process.stdout.isTTY))) return false;
    abortOnSignals(interruption);
    printer.begin(made);
    return true;
  }
  try {
    const report = await destroy({
      ...options,
      timeoutMs: timeout,
      confirm,
      onEvent: printer.print,
      signal: interruption.signal,
    });
    return EXIT[report.outcome];
  } catch (error) {
    const promptClosed = error instanceof Error && error.name === "ExitPromptError";
    if (promptClosed || (interruption.signal.aborted && error instanceof Refusal)) return EXIT.interrupted;
    throw error;
  } finally {
    printer.close();
  }
}
