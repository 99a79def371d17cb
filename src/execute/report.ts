import { STEP_TYPE } from "../model/events.js";
import { postOrder } from "../model/graph.js";
import { subjectOf } from "../model/plan.js";
import type { Remaining, Report } from "../model/report.js";
import { label } from "../model/words.js";
import type { Item } from "./progress.js";
import type { Run } from "./run.js";
import type { Verification } from "./verify.js";

/** For each item that never had its turn, the failure that is to blame. */
function blame({ progress }: Run): Map<string, Item> {
  const blamed = new Map<string, Item>();
  for (const id of postOrder(progress.items.keys(), (each) => progress.get(each).after)) {
    const item = progress.get(id);
    const inherited = item.after.map((other) => blamed.get(other)).find(Boolean);
    // A sweep fails because its leftovers do.
    const cause =
      item.status === "failed" ? ((item.subject.type === STEP_TYPE ? inherited : undefined) ?? item) : inherited;
    if (cause && item.status !== "done") blamed.set(id, cause);
  }
  return blamed;
}

function remainingOf(run: Run): Remaining[] {
  const blamed = blame(run);
  const describe = (item: Item): Remaining => {
    const { subject, failure, status } = item;
    const cause = blamed.get(subject.id);
    if (cause === item)
      return { ...subject, why: failure!.message, ...(failure!.remedy && { remedy: failure!.remedy }) };
    if (cause) return { ...subject, why: `it waits for ${label(cause.subject)}`, heldBy: cause.subject.id };
    if (run.signal.aborted) return { ...subject, why: "the run was interrupted" };
    return { ...subject, why: status === "stranded" ? "its cluster is not gone" : "its turn never came" };
  };
  const left = [...run.progress.items.values()].filter(({ status }) => status !== "done");
  const worthNaming = left.filter((item) => blamed.get(item.subject.id) === item || (!item.quiet && item.action));
  return (worthNaming.length > 0 ? worthNaming : left).map(describe);
}

export function reportOn(run: Run, { gone, surviving, vanished }: Verification, elapsedMs: number): Report {
  const { progress, decision, signal } = run;
  const shown = [...progress.items.values()].filter(
    ({ quiet, action, status }) => !quiet && action && status === "done",
  );
  const ended = (outcome: Item["outcome"]) =>
    shown.filter((item) => item.outcome === outcome).map(({ subject }) => subject);
  const kept = decision.plan.resources.filter(({ action, bookkeeping }) => action === "keep" && !bookkeeping);
  const remaining = remainingOf(run);
  return {
    formatVersion: 1,
    outcome: remaining.length + vanished.length === 0 ? "complete" : signal.aborted ? "interrupted" : "incomplete",
    deleted: ended("deleted"),
    released: ended("released"),
    kept: [...kept.map(subjectOf), ...ended("done")],
    remaining,
    vanished: vanished.map(subjectOf),
    verified: { gone, surviving },
    warnings: [...decision.plan.warnings, ...progress.warnings],
    elapsedMs: Math.round(elapsedMs),
  };
}
