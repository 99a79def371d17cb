import type { Facts } from "../model/facts.js";
import { roleOf } from "../model/kinds/index.js";
import { label } from "../model/words.js";
import { bodyOf } from "./fate.js";
import type { Judgement } from "./verdicts.js";

export function warningsAbout(facts: Facts, { verdicts, fates }: Judgement): string[] {
  const deleted = new Set(facts.resources.filter((resource) => verdicts.get(resource)!.action === "delete"));
  const stores = [...deleted].filter((resource) => ["store", "disk"].includes(roleOf(resource) ?? ""));
  const shrinking = facts.clusters.filter(
    (cluster) => !fates.get(cluster)!.ending && bodyOf(cluster).some((part) => deleted.has(part)),
  );
  const unlisted = facts.live?.inventoryFailure;
  return [
    ...stores.map((store) => `${label(store)} goes, and its data with it.`),
    ...shrinking.map(
      (cluster) =>
        `Cluster ${cluster.name} loses machines but lives on (${fates.get(cluster)!.why}), so it is neither drained nor swept.`,
    ),
    ...(unlisted ? [`What else is on the stack's networks is unknown: ${unlisted}`] : []),
  ];
}
