// What the sweep of one ending cluster would take, now and from any later listing.
import { isDefined, unique } from "../model/collections.js";
import type { EndingCluster, JudgedLeftover } from "../model/decision.js";
import type { Cluster, Facts, Inventory, LoadBalancerService } from "../model/facts.js";
import { marksKeep } from "../model/marks.js";
import { serviceName } from "../model/words.js";
import type { Context } from "./context.js";
import { type Evidence, judgeLeftovers } from "./evidence.js";
import { machinesOf } from "./fate.js";
import type { Judgement } from "./verdicts.js";

export interface SweepPlan extends Pick<EndingCluster, "memory" | "judge"> {
  readonly leftovers: readonly JudgedLeftover[];
}

export function servicesOf({ id }: Cluster, { live }: Facts): readonly LoadBalancerService[] {
  const contents = live?.clusters.get(id);
  return contents?.state === "up" ? contents.services : [];
}

/** Merely reading a load balancer, say for a DNS record, says nothing about whose it is. */
export function heldInState(verdicts: Judgement["verdicts"]): Set<string> {
  const held = [...verdicts].filter(([{ external }, { action }]) => !external || action === "keep");
  return new Set(held.map(([{ cloudId }]) => cloudId).filter(isDefined));
}

const EARLIER = "recorded as this cluster's";

export function planSweep(
  cluster: Cluster,
  { facts, choices, overrides }: Context,
  { verdicts }: Judgement,
  goingNetworks: ReadonlySet<string>,
): SweepPlan {
  const inventory = facts.live?.inventory;
  const own = machinesOf(cluster, inventory);
  const machines = unique([...cluster.machines, ...own.map(({ cloudId }) => cloudId)]);
  const networks = unique([...cluster.networks, ...own.map(({ network }) => network).filter(isDefined)]);
  const hostsOf = (services: readonly LoadBalancerService[], describe: (name: string) => string) =>
    services.flatMap((service) =>
      service.hostnames.map((host) => [host.toLowerCase(), describe(serviceName(service))] as const),
    );
  const services = servicesOf(cluster, facts);

  const recorded = new Map([
    ...cluster.loadBalancers.map((known) => [known, EARLIER] as const),
    ...hostsOf(services, (name) => `made for Service ${name}`),
  ]);
  const spared = new Map(
    hostsOf(
      services.filter(({ labels }) => marksKeep(labels)),
      (name) => `its Service ${name} is marked to stay`,
    ),
  );
  const evidence: Evidence = {
    cluster: cluster.name,
    mode: choices.sweep ?? "owned",
    networks: new Set(networks),
    goingNetworks,
    machines: (listing) => new Set([...machines, ...machinesOf(cluster, listing).map(({ cloudId }) => cloudId)]),
    recorded,
    spared,
    overrides,
    inState: heldInState(verdicts),
  };
  const leftovers = inventory ? judgeLeftovers(inventory, evidence) : [];
  // Fresh evidence may save what the plan would sweep, but never condemn what it showed as staying.
  for (const { found, reason } of leftovers) if (reason.code === "foreign") spared.set(found.cloudId, reason.message);
  const judge = (listing: Inventory) => judgeLeftovers(listing, evidence);

  // Some evidence dies with the machines and the load balancers, so the verdict itself is recorded.
  const marked = leftovers.filter(
    ({ found, reason }) => reason.code === "leftover" && found.owners.includes(cluster.name),
  );
  for (const { found } of marked) recorded.set(found.cloudId, recorded.get(found.cloudId) ?? EARLIER);
  const loadBalancers = [...recorded.keys()].filter((known) => !evidence.spared.has(known));
  const { name, managed, places } = cluster;
  return { leftovers, judge, memory: { name, managed, places, networks, machines, loadBalancers } };
}
