// The work for each cluster: its steps in the order, and for one that ends, its drain and its sweep.
import { idsOf } from "../model/collections.js";
import type { EndingCluster } from "../model/decision.js";
import type { Cluster } from "../model/facts.js";
import type { PlannedResource } from "../model/plan.js";
import type { Context } from "./context.js";
import { bodyOf } from "./fate.js";
import { planInCluster } from "./in-cluster.js";
import type { Leftovers } from "./leftovers.js";
import { Order } from "./order.js";
import type { SweepPlan } from "./sweep.js";
import type { Judgement } from "./verdicts.js";

export interface Endings {
  readonly order: Order;
  readonly ending: readonly EndingCluster[];
  /** The Services that no stack declares. */
  readonly undeclared: readonly PlannedResource[];
  readonly warnings: readonly string[];
}

const goingIn = (cluster: Cluster, { verdicts, mayBeIn }: Judgement) =>
  [...verdicts]
    .filter(([each, { action }]) => action !== "keep" && mayBeIn(each).includes(cluster))
    .map(([each]) => each);

function endCluster(
  cluster: Cluster,
  { leftovers, memory, judge }: SweepPlan,
  order: Order,
  context: Context,
  judgement: Judgement,
) {
  const { verdicts } = judgement;
  const { objects, released, workloads, undeclared, warnings } = planInCluster(cluster, leftovers, context, judgement);
  for (const [object, reason] of released) verdicts.set(object, { action: "release", reason });
  const sweeps = cluster.places.length > 0 && context.choices.sweep !== "off";
  const { drain, sweep } = order.addCluster({
    cluster,
    objects: goingIn(cluster, judgement),
    drains: workloads.length > 0,
    sweeps,
  });

  for (const service of undeclared) if (drain && service.action === "delete") order.add(service.id, drain);
  const swept = leftovers.filter(({ action }) => action === "delete").map(({ found }) => found);
  const beforeSweep = sweep ? order.after(sweep) : [];
  for (const { id, usedBy } of swept) {
    const users = swept.filter(({ cloudId }) => usedBy?.includes(cloudId));
    for (const first of [...beforeSweep, ...idsOf(users)]) order.add(first, id);
    if (sweep) order.add(id, sweep);
  }

  const body = idsOf(bodyOf(cluster).filter((part) => verdicts.get(part)!.action === "delete"));
  const ending: EndingCluster = {
    id: cluster.id,
    body,
    objects: idsOf(objects),
    workloads,
    leftovers: swept,
    memory,
    judge,
  };
  return { ending, undeclared, warnings: sweeps || objects.length > 0 ? warnings : [] };
}

/** Turns the verdicts of objects that cannot be deleted into releases. */
export function planEndings(context: Context, judgement: Judgement, { sweeps }: Leftovers): Endings {
  const { verdicts } = judgement;
  const going = context.state.resources.filter((resource) => verdicts.get(resource)!.action !== "keep");
  const order = new Order(going, context.needs);
  const ended = context.facts.clusters.flatMap((cluster) => {
    const sweep = sweeps.get(cluster);
    if (sweep) return endCluster(cluster, sweep, order, context, judgement);
    order.addCluster({
      cluster,
      objects: goingIn(cluster, judgement),
      drains: false,
      sweeps: false,
    });
    return [];
  });
  return {
    order,
    ending: ended.map(({ ending }) => ending),
    undeclared: ended.flatMap(({ undeclared }) => undeclared),
    warnings: ended.flatMap(({ warnings }) => warnings),
  };
}
