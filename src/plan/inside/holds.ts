// What must stay in a cluster, and so holds back the entries whose deletion would take it along.
import type { JudgedLeftover } from "../../model/decision.js";
import type { Found } from "../../model/facts.js";
import { KIND, type KubeObject, marksOn, objectLabel, typeOf } from "../../model/kube-object.js";
import { marksKeep } from "../../model/marks.js";
import { whatItManagesOutside } from "../../model/outside.js";
import type { Reason, Verdict } from "../../model/plan.js";
import type { Resource } from "../../model/resource.js";
import type { Context } from "../context.js";
import { describeOverride, keeps } from "../overrides.js";
import { findSpared } from "../spared.js";
import type { Judgement } from "../verdicts.js";
import { declaredSecrets } from "./secrets.js";
import { type Site, idOf } from "./sites.js";

export const isEnding = ({ cluster }: Site, { fates }: Judgement): boolean => !!cluster && fates.get(cluster)!.ending;

const deletedEntries = ({ graph }: Site, { verdicts }: Judgement, object: KubeObject) =>
  graph.entriesOf(object).filter((entry) => verdicts.get(entry)!.action === "delete");

/** What a stack's own release or outside object has made is the stack's. */
function isStacksOwn(site: Site, judgement: Judgement, object: KubeObject, seen = new Set<KubeObject>()): boolean {
  if (deletedEntries(site, judgement, object).length > 0) return true;
  seen.add(object);
  const release = object.annotations["helm.sh/resource-policy"] ? undefined : site.graph.releaseOf(object);
  const makers = [release, ...site.graph.ownersOf(object).filter(whatItManagesOutside)];
  return makers.some((maker) => maker && !seen.has(maker) && isStacksOwn(site, judgement, maker, seen));
}

/** With no sweep to weigh the evidence, these are the plain signs that a load balancer is not this cluster's alone. */
function sharedBalancers({ contents }: Site, { facts }: Context): JudgedLeftover[] {
  const { found = [], machines = [] } = facts.live?.inventory ?? {};
  const nodes = new Set(contents?.nodes.map(({ machine }) => machine));
  const isStranger = (id: string) =>
    nodes.size > 0 &&
    !nodes.has(undefined) &&
    !nodes.has(id) &&
    machines.some(({ cloudId, running }) => cloudId === id && running);
  const whyShared = ({ objection, owners, targets }: Found) =>
    objection ?? ((new Set(owners).size > 1 || targets.some(isStranger)) && "it also serves another cluster");
  return found.flatMap((each) => {
    const message = whyShared(each);
    return message ? { found: each, action: "keep", reason: { code: "foreign", message } } : [];
  });
}

/** The objects that the plan has no verdict on yet, or that it would delete, and that must stay all the same. */
export function findKept(site: Site, context: Context, judgement: Judgement): Map<KubeObject, Reason> {
  const { graph, contents } = site;
  const whyKept = (object: KubeObject): Reason | undefined => {
    const [outside, override] = [whatItManagesOutside(object), context.overrides.on(typeOf(object))];
    if (outside && !isStacksOwn(site, judgement, object)) return { code: "foreign", message: outside };
    if (object.kind === KIND.snapshot && !context.choices.deleteVolumes)
      return { code: "data", message: "a snapshot stays unless --delete-volumes is given" };
    if (keeps(override)) return { code: "foreign", message: describeOverride(override) };
    return marksKeep(marksOn(object)) ? { code: "foreign", message: "it is marked to stay" } : undefined;
  };
  const kept = new Map<KubeObject, Reason>();
  for (const object of graph.all) {
    const reason = graph.entriesOf(object).every(({ external }) => external) && whyKept(object);
    if (reason) kept.set(object, reason);
  }
  if (isEnding(site, judgement)) return kept;

  const whySpared = findSpared(context, judgement, sharedBalancers(site, context));
  for (const service of contents?.services ?? []) {
    const object = graph.withUid(service.uid)!;
    // The verdict on an entry has already weighed its marks.
    const message = whySpared({ ...service, labels: {} }, typeOf(object));
    if (message && !kept.has(object)) kept.set(object, { code: "shared", message });
  }
  return kept;
}

export const takesAlong = (site: Site, object: KubeObject): Reason => ({
  code: "contains",
  message: `deleting it would take ${objectLabel(object)} along`,
  by: idOf(site, object),
});

/** The entries that would be deleted, but for what is in their cluster. */
export function findHolds(context: Context, judgement: Judgement): Map<Resource, Verdict> {
  const holds = new Map<Resource, Verdict>();
  const stays = (entry: Resource) => {
    const { action, reason } = judgement.verdicts.get(entry)!;
    return action !== "delete" && reason.code !== "external";
  };
  for (const site of judgement.sites) {
    const { graph } = site;
    const hold = (object: KubeObject, reason: Reason) => {
      for (const entry of deletedEntries(site, judgement, object))
        if (!holds.has(entry)) holds.set(entry, { action: "keep", reason });
    };
    const kept = findKept(site, context, judgement);
    for (const [object, reason] of kept) hold(object, reason);
    const declared = graph.all.filter((object) => graph.isLive(object) && graph.entriesOf(object).some(stays));
    for (const object of [...kept.keys(), ...declared])
      for (const taker of graph.takersOf(object)) hold(taker, takesAlong(site, object));
    for (const { secret, owners } of declaredSecrets(site)) {
      const owner = owners.find((each) => graph.entriesOf(each).some(stays));
      if (owner)
        hold(secret, { code: "part-of", message: `soft-owned by ${objectLabel(owner)}`, by: idOf(site, owner) });
    }
  }
  return holds;
}
