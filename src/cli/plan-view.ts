import type { Action, Plan, PlannedResource } from "../index.js";
import { compareText, groupBy } from "../model/collections.js";
import { hasWork } from "../model/plan.js";
import { shortType } from "../model/words.js";
import { alignColumns } from "./table.js";
import { type Paint, type Style, plain } from "./terminal.js";

const SECTIONS: { action: Action; title: string; sign: string; style: Style }[] = [
  { action: "delete", title: "Delete", sign: "-", style: "red" },
  { action: "release", title: "Release from the state, without deleting", sign: "~", style: "yellow" },
  { action: "keep", title: "Keep", sign: "=", style: "green" },
];

/** Longer ids are ARNs and compounds, which are in the JSON. */
const LONGEST_ID = 32;

const byTypeAndName = (a: PlannedResource, b: PlannedResource) =>
  compareText(shortType(a.type), shortType(b.type)) || compareText(a.name, b.name);

/** A reason that several resources share stands once, as their heading. */
function groupLines(resources: readonly PlannedResource[], sign: string, paint: Paint): string[] {
  const groups = [...groupBy(resources.toSorted(byTypeAndName), ({ reason }) => `${reason.code}: ${reason.message}`)];
  const sorted = groups.toSorted(([a], [b]) => compareText(a, b));
  const rows = alignColumns(
    sorted
      .flatMap(([, members]) => members)
      .map(({ type, name, cloudId = "" }) => {
        const id = cloudId === name || cloudId.length > LONGEST_ID ? "" : cloudId;
        return [plain(shortType(type)), plain(name), paint("dim", plain(id))];
      }),
  );
  return sorted.flatMap(([reason, members]) => [
    `  ${paint("cyan", plain(reason))}`,
    ...rows.splice(0, members.length).map((row) => `    ${sign} ${row}`),
  ]);
}

export function planText(plan: Plan, paint: Paint): string {
  const shown = groupBy(
    plan.resources.filter(({ bookkeeping }) => !bookkeeping),
    ({ action }) => action,
  );
  const total = (action: Action) => shown.get(action)?.length ?? 0;
  const heading = [
    paint("bold", `Stack ${plain(plan.stacks.join(", "))}`),
    ...plan.clusters.map(({ name, ending, why }) => plain(`Cluster ${name} ${ending ? "ends" : "lives on"}: ${why}.`)),
  ];
  const sections = SECTIONS.filter(({ action }) => total(action) > 0).map(({ action, title, sign, style }) => [
    paint("bold", `${title} (${total(action)})`),
    ...groupLines(shown.get(action)!, paint(style, sign), paint),
  ]);
  const notes = [
    ...plan.blockers.map(({ message, remedy }) => `${paint("red", "Blocker:")} ${plain(`${message}. ${remedy}`)}`),
    ...plan.warnings.map((warning) => `${paint("yellow", "Warning:")} ${plain(warning)}`),
  ];
  const idle = hasWork(plan) ? "Nothing to delete. Only providers and components leave the state." : "Nothing to do.";
  const summary =
    total("delete") + total("release") > 0
      ? `${total("delete")} to delete, ${total("release")} to release, ${total("keep")} to keep.`
      : idle;
  const blocks = [heading, ...sections, notes, [paint("bold", summary)]].filter((lines) => lines.length > 0);
  return blocks.map((lines) => lines.join("\n")).join("\n\n");
}
