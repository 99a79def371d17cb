import type { Action, Plan, PlannedResource } from "../index.js";
import { compareText, groupBy } from "../model/collections.js";
import { hasWork, removesStack } from "../model/plan.js";
import { resourceRows } from "./resource-rows.js";
import { type Paint, type Style, plain } from "./terminal.js";

const SECTIONS: { action: Action; title: string; sign: string; style: Style }[] = [
  { action: "delete", title: "Delete", sign: "-", style: "red" },
  { action: "release", title: "Release from the state, without deleting", sign: "~", style: "yellow" },
  { action: "keep", title: "Keep", sign: "=", style: "green" },
];

const byTypeAndName = (a: PlannedResource, b: PlannedResource) =>
  compareText(a.type, b.type) || compareText(a.name, b.name);

/** A reason that several resources share stands once, as their heading. */
function groupLines(plan: Plan, resources: readonly PlannedResource[], sign: string, paint: Paint): string[] {
  const headingOf = ({ stack, reason }: PlannedResource) =>
    `${plan.stacks.length > 1 ? `[${stack}] ` : ""}${reason.code}: ${reason.message}`;
  const groups = [...groupBy(resources, headingOf)].sort(([a], [b]) => compareText(a, b));
  const rows = resourceRows(
    plan,
    groups.map(([, members]) => members),
    sign,
    paint,
  );
  return groups.flatMap(([heading], index) => [
    `  ${paint("cyan", plain(heading))}`,
    ...rows[index]!.map((row) => `    ${row}`),
  ]);
}

/** The actions that the plan has, each with its resources. Bookkeeping is left out. */
export function sectionsOf(plan: Plan) {
  const shown = groupBy(
    plan.resources.filter(({ bookkeeping }) => !bookkeeping).sort(byTypeAndName),
    ({ action }) => action,
  );
  return SECTIONS.flatMap((section) =>
    shown.has(section.action) ? [{ ...section, resources: shown.get(section.action)! }] : [],
  );
}

export const clusterLines = ({ clusters }: Plan): string[] =>
  clusters.map(({ name, ending, why }) => `Cluster ${name} ${ending ? "ends" : "lives on"}: ${why}.`);

export const hookLines = ({ hooks = [] }: Plan): string[] => hooks.map(({ at, name }) => `Hook at ${at}: ${name}.`);

export function summaryOf(plan: Plan): string {
  const total = (action: Action) => plan.resources.filter((each) => each.action === action && !each.bookkeeping).length;
  const removal = removesStack(plan) ? " The stack is then removed." : "";
  if (total("delete") + total("release") > 0)
    return `${total("delete")} to delete, ${total("release")} to release, ${total("keep")} to keep.${removal}`;
  if (hasWork(plan)) return `Nothing to delete.${removal || " Only providers and components leave the state."}`;
  return plan.blockers.length > 0 ? "Nothing more can go while the blockers stay." : "Nothing to do.";
}

export function planText(plan: Plan, paint: Paint): string {
  const heading = [
    ...(plan.stacks.length > 0 ? [paint("bold", `Stack ${plain(plan.stacks.join(", "))}`)] : []),
    ...[...clusterLines(plan), ...hookLines(plan)].map(plain),
  ];
  const sections = sectionsOf(plan).map(({ title, resources, sign, style }) => [
    paint("bold", `${title} (${resources.length})`),
    ...groupLines(plan, resources, paint(style, sign), paint),
  ]);
  const notes = [
    ...plan.blockers.map(({ message, remedy }) => `${paint("red", "Blocker:")} ${plain(`${message}. ${remedy}`)}`),
    ...plan.warnings.map((warning) => `${paint("yellow", "Warning:")} ${plain(warning)}`),
  ];
  const blocks = [heading, ...sections, notes, [paint("bold", summaryOf(plan))]].filter((lines) => lines.length > 0);
  return blocks.map((lines) => lines.join("\n")).join("\n\n");
}
