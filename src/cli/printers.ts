// A terminal gets live progress, a pipe gets plain lines, and --json gets the events themselves.
import type { Plan, TeardownEvent } from "../index.js";
import { hasWork } from "../model/plan.js";
import { duration } from "../model/words.js";
import { eventLine } from "./event-line.js";
import { LiveProgress } from "./live-progress.js";
import { planText } from "./plan-view.js";
import { reportText } from "./report-view.js";
import { painterFor, toJson } from "./terminal.js";

export interface Printer {
  readonly print: (event: TeardownEvent) => void;
  /** The plan is confirmed, and no prompt needs the screen any more. */
  begin(plan: Plan): void;
  close(): void;
}

export function jsonPrinter(stream: NodeJS.WriteStream): Printer {
  return {
    print: (event) => stream.write(`${toJson({ time: new Date().toISOString(), ...event })}\n`),
    begin() {},
    close() {},
  };
}

export function textPrinter(stream: NodeJS.WriteStream): Printer {
  const paint = painterFor(stream);
  let live: LiveProgress | undefined;
  let began = Date.now();
  let idle = false;
  return {
    print(event) {
      if (event.type === "plan") {
        idle = !hasWork(event.plan);
        stream.write(`${planText(event.plan, paint)}\n${idle ? "" : "\n"}`);
      } else if (event.type === "report") {
        live?.stop();
        if (!idle || event.report.outcome !== "complete") stream.write(`\n${reportText(event.report, paint)}\n`);
      } else if (live) live.show(event);
      else if (!idle || event.type === "warning")
        stream.write(`${duration(Date.now() - began).padStart(6)}  ${eventLine(event, paint)}\n`);
    },
    begin(plan) {
      began = Date.now();
      if (stream.isTTY && process.env.TERM !== "dumb") live = new LiveProgress(plan, stream, paint);
    },
    close: () => live?.stop(),
  };
}
