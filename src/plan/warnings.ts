import { roleOf } from "../model/kinds/index.js";
import { isBookkeeping } from "../model/resource.js";
import { label, listOf } from "../model/words.js";
import type { Context } from "./context.js";
import { bodyOf } from "./fate.js";
import type { Judgement } from "./verdicts.js";

function aboutRemoval({ choices }: Context, { verdicts }: Judgement): string[] {
  const kept = [...verdicts].filter(([, { action }]) => action === "keep").map(([resource]) => resource);
  if (!choices.remove || kept.length === 0) return [];
  const real = kept.filter((resource) => !isBookkeeping(resource));
  const remedy = choices.release ? "" : " --release drops what is kept from the state.";
  return [
    `The stack is not removed, as it still holds ${listOf((real.length > 0 ? real : kept).map(label), 5)}.${remedy}`,
  ];
}

export function warningsAbout(context: Context, judgement: Judgement): string[] {
  const { facts, state, marks, overrides, selection } = context;
  const { verdicts, fates } = judgement;
  const deleted = new Set(state.resources.filter((resource) => verdicts.get(resource)!.action === "delete"));
  const stores = [...deleted].filter((resource) => ["store", "disk"].includes(roleOf(resource) ?? ""));
  const shrinking = facts.clusters.filter(
    (cluster) => !fates.get(cluster)!.ending && bodyOf(cluster).some((part) => deleted.has(part)),
  );
  const unchecked = [...deleted].filter(({ provider }) => facts.live?.unproven.includes(provider ?? "")).map(label);
  const unlisted = facts.live?.inventoryFailure;
  return [
    ...[facts, marks, overrides, selection].flatMap(({ warnings }) => warnings),
    ...stores.map((store) => `${label(store)} goes, and its data with it.`),
    ...shrinking.map(
      (cluster) =>
        `Cluster ${cluster.name} loses machines but lives on (${fates.get(cluster)!.why}), so it is neither drained nor swept.`,
    ),
    ...(unchecked.length > 0
      ? [`The state has no UID to check that your kubeconfig leads to the cluster of ${listOf(unchecked)}.`]
      : []),
    ...(unlisted ? [`What else is on the stack's networks is unknown: ${unlisted}`] : []),
    ...aboutRemoval(context, judgement),
  ];
}
