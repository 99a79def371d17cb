// Notes when each step of a run began and ended, for `destroy --report`.
import { writeFileSync } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { type Plan, Refusal, type Subject, type TeardownEvent } from "../index.js";
import { messageOf } from "../model/errors.js";
import { reportPage } from "./report-page.js";
import { plain } from "./terminal.js";

export interface Span {
  readonly subject: Subject;
  /** Milliseconds since the first step began. */
  readonly start: number;
  end: number;
  outcome: "deleted" | "released" | "done" | "failed" | "unfinished";
}

/** What held the run up: from the last step to end, back through the predecessor that ended last. */
export function slowestChain({ resources, steps }: Plan, spans: ReadonlyMap<string, Span>): Set<string> {
  const after = new Map([...resources, ...steps].map((node) => [node.id, node.after]));
  const chain = new Set<string>();
  for (let candidates: Iterable<string> = spans.keys(); ;) {
    // Barriers and bookkeeping have no span, so what they waited for stands in.
    const seen = new Set(candidates);
    for (const id of seen) if (!spans.has(id)) for (const earlier of after.get(id) ?? []) seen.add(earlier);
    // A release is written down at the very end, and holds nothing up.
    const timed = [...seen].filter((id) => (spans.get(id)?.outcome ?? "released") !== "released");
    if (timed.length === 0) return chain;
    const last = timed.reduce((one, other) => (spans.get(other)!.end > spans.get(one)!.end ? other : one));
    chain.add(last);
    candidates = after.get(last) ?? [];
  }
}

/** Refuses a file that cannot be written before anything is deleted. Gives the listener that writes it at the end. */
export async function recordTo(file: string, now = () => performance.now()): Promise<(event: TeardownEvent) => void> {
  const existing = await stat(file).catch(() => undefined);
  if (!/\.html?$/i.test(file) || existing?.isDirectory())
    throw new Refusal(`--report: ${file} is not a file that ends in .html.`);
  await access(existing ? file : dirname(resolve(file)), constants.W_OK).catch((error: unknown) => {
    throw new Refusal(`--report: ${messageOf(error)}`);
  });

  const spans = new Map<string, Span>();
  let [plan, began]: [Plan?, number?] = [];
  return (event) => {
    if (event.type === "plan") plan = event.plan;
    if ("subject" in event) {
      const time = now() - (began ??= now());
      const span = spans.get(event.subject.id) ?? {
        subject: event.subject,
        start: time,
        end: time,
        outcome: "unfinished",
      };
      span.end = time;
      span.outcome = event.type === "finished" ? event.outcome : event.type === "failed" ? "failed" : "unfinished";
      spans.set(event.subject.id, span);
    }
    if (event.type !== "report") return;
    try {
      writeFileSync(file, reportPage(plan!, event.report, [...spans.values()], slowestChain(plan!, spans)));
    } catch (error) {
      // The exit code is about the teardown.
      console.error(`warning: --report: ${plain(messageOf(error))}`);
    }
  };
}
