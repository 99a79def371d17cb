// One verdict for every entry of the state, and a fate for every cluster. Each depends on the other.
import type { Cluster, Facts } from "../model/facts.js";
import { roleOf } from "../model/kinds/index.js";
import type { Reason, Verdict } from "../model/plan.js";
import { type Resource, isBookkeeping, isKubernetesObject } from "../model/resource.js";
import { type Fate, bodyOf, fateOf } from "./fate.js";
import { spreadKeeping } from "./keeping.js";
import type { Need, Needs } from "./needs.js";
import { RULES } from "./rules/index.js";
import type { RuleContext } from "./rules/rule.js";

export const OWNED_MESSAGE = "the stack created it and nothing keeps it";

export interface Judgement {
  readonly verdicts: Map<Resource, Verdict>;
  readonly fates: ReadonlyMap<Cluster, Fate>;
  /** The cluster that a Kubernetes object is in, if the plan knows it. */
  readonly clusterOf: (resource: Resource) => Cluster | undefined;
}

function ownVerdicts(context: RuleContext): Map<Resource, Verdict> {
  const rules = RULES.map((rule) => rule(context));
  const verdicts = new Map<Resource, Verdict>();
  for (const resource of context.state.resources) {
    const verdict = rules.reduce<Verdict | undefined>((found, rule) => found ?? rule(resource), undefined);
    if (verdict) verdicts.set(resource, verdict);
  }
  return verdicts;
}

/** An object that stays needs a cluster to stay in, and a way to reach it, whatever the state records. */
function withClusters(needs: Needs, clusterOf: Judgement["clusterOf"]): Needs {
  const served = new Set<Cluster>();
  return (from) => {
    const cluster = clusterOf(from);
    if (!cluster || served.has(cluster)) return needs(from);
    served.add(cluster);
    const parts = [...bodyOf(cluster), ...cluster.members.filter((member) => roleOf(member) === "access")];
    return [...needs(from), ...parts.map((to): Need => ({ from, to, how: "uses", recorded: false, orders: false }))];
  };
}

export function judge(context: RuleContext, facts: Facts): Judgement {
  const { state, needs, pieces } = context;
  const byProvider = new Map(
    facts.clusters.flatMap((cluster) => cluster.providers.map((id) => [id, cluster] as const)),
  );
  const clusterOf = (resource: Resource) =>
    isKubernetesObject(resource) ? byProvider.get(resource.provider ?? "") : undefined;
  const own = ownVerdicts(context);
  const roots = [...own]
    .filter(([, { action }]) => action === "keep")
    .map(([each, { reason }]): [Resource, Reason] => [each, reason]);

  // Only protection lets an object hold its cluster. Other objects hold nothing until their cluster proves to live on,
  // and what they then hold may save a further cluster.
  const livingOn = new Set<Cluster | undefined>([undefined]);
  const holds = ([resource, { code }]: [Resource, Reason]) => code === "protected" || livingOn.has(clusterOf(resource));
  let kept = spreadKeeping(roots.filter(holds), withClusters(needs, clusterOf), pieces);
  const stays = (resource: Resource) => kept.has(resource) || own.has(resource);
  const fates = new Map<Cluster, Fate>();
  for (;;) {
    for (const cluster of facts.clusters) fates.set(cluster, fateOf(cluster, facts, stays));
    const saved = facts.clusters.filter((cluster) => !fates.get(cluster)!.ending && !livingOn.has(cluster));
    if (saved.length === 0) break;
    for (const cluster of saved) livingOn.add(cluster);
    kept = spreadKeeping([...kept, ...roots.filter(holds)], needs, pieces);
  }

  const withinCluster: Needs = (from) => needs(from).filter(({ to }) => clusterOf(to) === clusterOf(from));
  const spared = spreadKeeping(
    roots.filter((root) => !holds(root)),
    withinCluster,
    () => [],
  );

  const verdictOf = (resource: Resource): Verdict => {
    const keeps = kept.get(resource);
    if (keeps) return { action: "keep", reason: staysReason(own.get(resource), keeps) };
    const spares = spared.get(resource);
    if (spares)
      return { action: "release", reason: { ...spares, message: `${spares.message}; it ends with its cluster` } };
    const message = isBookkeeping(resource) ? "nothing that stays needs it" : OWNED_MESSAGE;
    return own.get(resource) ?? { action: "delete", reason: { code: "owned", message } };
  };
  return { verdicts: new Map(state.resources.map((resource) => [resource, verdictOf(resource)])), fates, clusterOf };
}

/** A reason of the resource's own comes before one that it merely inherits. */
function staysReason(own: Verdict | undefined, inherited: Reason): Reason {
  if (!own) return inherited;
  if (own.action === "keep") return own.reason;
  return {
    ...inherited,
    code: own.reason.code,
    message: `${own.reason.message}; it stays in the state, ${inherited.message}`,
  };
}
