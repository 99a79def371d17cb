// Facts in, plan out. Nothing in this folder does I/O.
import type { Choices } from "../model/choices.js";
import type { Decision, EndingCluster, JudgedLeftover } from "../model/decision.js";
import type { Cluster, Facts } from "../model/facts.js";
import { roleOf } from "../model/kinds/index.js";
import { type PlannedResource, subjectOf } from "../model/plan.js";
import { type Resource, isBookkeeping } from "../model/resource.js";
import { requireAccess } from "./access.js";
import { findBlockers, unclaimed } from "./blockers.js";
import { bodyOf } from "./fate.js";
import { planInCluster } from "./in-cluster.js";
import { findNeeds } from "./needs.js";
import { Order } from "./order.js";
import { findPieces } from "./pieces.js";
import { References } from "./references.js";
import { State } from "./state.js";
import { survivorsOf } from "./survivors.js";
import { planSweep } from "./sweep.js";
import { judge } from "./verdicts.js";
import { warningsAbout } from "./warnings.js";

export { findClusters } from "./clusters.js";

export function decide(facts: Facts, choices: Choices): Decision {
  const state = new State(facts.resources);
  const references = new References(state);
  const context = { state, choices, needs: findNeeds(state, references), pieces: findPieces(state, references) };
  const judgement = judge(context, facts);
  const { verdicts, fates, clusterOf } = judgement;
  const actionOn = (resource: Resource) => verdicts.get(resource)!.action;
  const going = state.resources.filter((resource) => actionOn(resource) !== "keep");
  const networks = going.filter((resource) => roleOf(resource) === "network" && actionOn(resource) === "delete");
  const goingNetworks = new Map(networks.map((network) => [network.cloudId ?? network.id, network]));

  const order = new Order(going, context.needs);
  const ending: EndingCluster[] = [];
  const undeclared: PlannedResource[] = [];
  const leftovers = new Map<string, JudgedLeftover & { stack: string }>();
  const clusterWarnings: string[] = [];

  function endCluster(cluster: Cluster): void {
    const { id, stack } = cluster;
    const { leftovers: found, ...sweeper } = planSweep(cluster, facts, choices, new Set(goingNetworks.keys()));
    const inside = planInCluster(cluster, found, facts, context, judgement);
    for (const [object, reason] of inside.released) verdicts.set(object, { action: "release", reason });
    const { objects, workloads } = inside;
    const sweeps = cluster.places.length > 0 && choices.sweep !== "off";
    const { drain, sweep } = order.addCluster({ cluster, objects, drains: workloads.length > 0, sweeps });

    for (const service of inside.undeclared) if (drain && service.action === "delete") order.add(service.id, drain);
    const beforeSweep = sweep ? order.after(sweep) : [];
    for (const leftover of found) {
      // What is foreign to this cluster may be a leftover of another one that ends with it.
      if (leftovers.get(leftover.found.id)?.reason.code === "leftover") continue;
      leftovers.set(leftover.found.id, { ...leftover, stack });
      if (!sweep || leftover.action !== "delete") continue;
      const users = found.filter((other) => leftover.found.usedBy?.includes(other.found.cloudId));
      for (const first of [...beforeSweep, ...users.map((user) => user.found.id)]) order.add(first, leftover.found.id);
      order.add(leftover.found.id, sweep);
    }
    const ids = (resources: readonly Resource[]) => resources.map((resource) => resource.id);
    const stranded = ids(objects.filter((object) => actionOn(object) === "release"));
    const body = ids(bodyOf(cluster).filter((part) => actionOn(part) === "delete"));
    const swept = found.filter(({ action }) => action === "delete").map((leftover) => leftover.found);
    ending.push({ id, stack, body, leftovers: swept, objects: ids(objects), stranded, workloads, ...sweeper });
    undeclared.push(...inside.undeclared);
    if (sweeps || objects.length > 0) clusterWarnings.push(...inside.warnings);
  }

  for (const cluster of facts.clusters) {
    if (fates.get(cluster)!.ending) endCluster(cluster);
    else
      order.addCluster({
        cluster,
        objects: going.filter((each) => clusterOf(each) === cluster),
        drains: false,
        sweeps: false,
      });
  }
  if (facts.live)
    requireAccess(
      state,
      facts.live,
      judgement,
      order.steps().some(({ kind }) => kind === "sweep"),
    );
  for (const leftover of unclaimed(facts, leftovers, goingNetworks)) {
    leftovers.set(leftover.found.id, { ...leftover, stack: goingNetworks.get(leftover.found.network!)!.stack });
  }

  const entries = facts.resources.map((resource) => {
    const { urn, stack } = resource;
    return {
      ...subjectOf(resource),
      urn,
      stack,
      ...verdicts.get(resource)!,
      ...(isBookkeeping(resource) && { bookkeeping: true as const }),
    };
  });
  const found = [...leftovers.values()].map(({ found, ...rest }) => ({ ...subjectOf(found), ...rest }));
  return {
    plan: {
      formatVersion: 1,
      stacks: facts.stacks,
      clusters: facts.clusters.map((cluster) => ({
        id: cluster.id,
        name: cluster.name,
        stack: cluster.stack,
        ...fates.get(cluster)!,
      })),
      resources: [...entries, ...undeclared, ...found].map((entry) => ({ ...entry, after: order.after(entry.id) })),
      steps: order.steps(),
      blockers: findBlockers([...leftovers.values()], goingNetworks),
      warnings: [...facts.warnings, ...clusterWarnings, ...warningsAbout(facts, judgement)],
    },
    resources: new Map(facts.resources.map((resource) => [resource.id, resource])),
    ending,
    survivors: survivorsOf(context, judgement, [...leftovers.values()], goingNetworks),
  };
}
