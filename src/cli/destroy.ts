import { type DestroyOptions, type Plan, Refusal, destroy, readPlan } from "../index.js";
import { EXIT } from "./exit-codes.js";
import { askToDestroy } from "./menu.js";
import { type Printer, jsonPrinter, textPrinter } from "./printers.js";

export interface DestroyFlags extends Omit<DestroyOptions, "confirm"> {
  readonly json?: boolean;
  readonly yes?: boolean;
  readonly timeout?: number;
  readonly plan?: string;
}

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

export async function destroyCommand({
  json,
  yes,
  timeout,
  plan: planFile,
  ...options
}: DestroyFlags): Promise<number> {
  const printer = json ? jsonPrinter(process.stdout) : textPrinter(process.stdout);
  const interruption = new AbortController();
  async function confirm(plan: Plan) {
    const answer = yes || (await askToDestroy(plan, options.cwd, !json && process.stdout.isTTY));
    if (answer !== true) return answer;
    abortOnSignals(interruption, printer);
    printer.begin(plan);
    return true;
  }
  try {
    const approved = planFile === undefined ? undefined : await readPlan(planFile);
    const report = await destroy({
      ...options,
      approved,
      timeoutMs: timeout,
      confirm,
      onEvent: printer.print,
      signal: interruption.signal,
    });
    return EXIT[report.outcome];
  } catch (error) {
    if (interruption.signal.aborted && error instanceof Refusal) return EXIT.interrupted;
    throw error;
  } finally {
    printer.close();
  }
}
