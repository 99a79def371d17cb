// What every command that deletes shares: the confirmation, the printing of events, and the signals.
import { type DestroyOptions, type Plan, Refusal, type Report } from "../index.js";
import { EXIT } from "./exit-codes.js";
import { type Printer, jsonPrinter, textPrinter } from "./printers.js";

/** The first signal lets the deletes in progress finish. The second does not wait. */
function abortOnSignals(controller: AbortController, printer: Printer): void {
  const interrupt = () => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    printer.print({
      type: "warning",
      message: "Stopping once the deletes in progress have ended. Interrupt again to stop at once.",
    });
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
}

/** Gives the exit code. `ask` is not called with --yes. */
export async function runConfirmed(
  { json, yes }: { json?: boolean; yes?: boolean },
  ask: (plan: Plan, planIsOnScreen: boolean) => Promise<boolean | "replan">,
  run: (controls: Pick<DestroyOptions, "confirm" | "onEvent" | "signal">) => Promise<Report>,
): Promise<number> {
  const printer = json ? jsonPrinter(process.stdout) : textPrinter(process.stdout);
  const interruption = new AbortController();
  async function confirm(plan: Plan) {
    const answer = yes || (await ask(plan, !json && process.stdout.isTTY));
    if (answer !== true) return answer;
    abortOnSignals(interruption, printer);
    printer.begin(plan);
    return true;
  }
  try {
    return EXIT[(await run({ confirm, onEvent: printer.print, signal: interruption.signal })).outcome];
  } catch (error) {
    if (interruption.signal.aborted && error instanceof Refusal) return EXIT.interrupted;
    throw error;
  } finally {
    printer.close();
  }
}
