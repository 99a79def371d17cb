// A leftover is swept on two signs, a mark and a place. Contrary evidence wins over both.
import type { SweepMode } from "../model/choices.js";
import type { JudgedLeftover } from "../model/decision.js";
import type { Found, Inventory } from "../model/facts.js";
import { DEFAULT_CLUSTER_NAME } from "../model/marks.js";
import type { Verdict } from "../model/plan.js";
import { listOf } from "../model/words.js";
import { type Overrides, describeOverride, keeps } from "./overrides.js";

export interface Evidence {
  readonly cluster: string;
  readonly mode: SweepMode;
  readonly networks: ReadonlySet<string>;
  /** Those of the networks that the plan deletes. */
  readonly goingNetworks: ReadonlySet<string>;
  /** The cloud ids of the cluster's machines, in a given listing. */
  readonly machines: (inventory: Inventory) => ReadonlySet<string>;
  /** Host names and cloud ids that are known to be the cluster's, each with how that is known. */
  readonly recorded: ReadonlyMap<string, string>;
  /** Host names and cloud ids that must stay, each with the reason. */
  readonly spared: ReadonlyMap<string, string>;
  readonly overrides: Overrides;
  /** The cloud ids that a state holds. The engine deletes those, or nobody does. */
  readonly inState: ReadonlySet<string>;
}

const foreign = (message: string): Verdict => ({ action: "keep", reason: { code: "foreign", message } });
const lookUp = (known: ReadonlyMap<string, string>, { hostname, cloudId }: Found) =>
  known.get(hostname?.toLowerCase() ?? "") ?? known.get(cloudId);

export function judgeLeftovers(inventory: Inventory, evidence: Evidence): JudgedLeftover[] {
  const { cluster, mode, networks, goingNetworks } = evidence;
  const ours = evidence.machines(inventory);
  const stopped = new Set(inventory.machines.filter(({ running }) => !running).map(({ cloudId }) => cloudId));
  const listed = new Set(inventory.machines.map(({ cloudId }) => cloudId));
  const servesUs = (found: Found) => found.targets.some((target) => ours.has(target));
  const isPlaced = (found: Found) => networks.has(found.network ?? "") || servesUs(found);
  const swept = new Set<string>();

  function objectionTo(found: Found): string | undefined {
    const others = found.owners.filter((owner) => owner !== cluster);
    if (others.length > 0) return `it is tagged for cluster ${listOf(others)}`;
    if (!isPlaced(found))
      return `it has this cluster's mark, but is on ${found.network ?? "no network"}, where the cluster is not`;
    const strangers = found.targets.filter((target) => listed.has(target) && !ours.has(target) && !stopped.has(target));
    if (strangers.length > 0) return `it serves machines that are not this cluster's: ${listOf(strangers)}`;
    const users = found.usedBy?.filter((user) => !swept.has(user)) ?? [];
    if (users.length > 0) return `load balancer ${listOf(users)} uses it`;
    return found.objection ?? lookUp(evidence.spared, found);
  }

  function markOn(found: Found): string | undefined {
    const onGoingNetwork = goingNetworks.has(found.network ?? "");
    const telling = cluster !== DEFAULT_CLUSTER_NAME || onGoingNetwork || servesUs(found) || !!found.usedBy?.length;
    const tagged = found.owners.includes(cluster) && telling ? `tagged for cluster ${cluster}` : undefined;
    const byNetwork = mode === "network" && onGoingNetwork && !found.usedBy ? "taken by --sweep network" : undefined;
    return (
      (found.hostname ? lookUp(evidence.recorded, found) : undefined) ??
      tagged ??
      lookUp(evidence.recorded, found) ??
      byNetwork
    );
  }

  function verdictOn(found: Found): Verdict {
    const objection = objectionTo(found);
    if (objection) return foreign(objection);
    const mark = markOn(found);
    if (!mark && found.owners.includes(cluster))
      return foreign(`any cluster may be named "${cluster}", and nothing else ties it to this one`);
    if (!mark) return foreign("it has no mark of this cluster's controllers");
    const override = evidence.overrides.on(found.type);
    if (keeps(override))
      return {
        action: "keep",
        reason: { code: "override", message: `${describeOverride(override)}, so the sweep leaves it` },
      };
    swept.add(found.cloudId);
    const message = `${mark}, on ${found.network}`;
    if (mode === "off")
      return { action: "keep", reason: { code: "leftover", message: `${message}; --sweep off leaves it` } };
    return { action: "delete", reason: { code: "leftover", message } };
  }

  // On a network that stays, other people's groups would only bury the plan.
  const isNear = (found: Found) => (found.usedBy ? goingNetworks.has(found.network ?? "") : isPlaced(found));
  const concernsUs = (found: Found) =>
    isNear(found) || found.owners.includes(cluster) || lookUp(evidence.recorded, found);
  // Load balancers first: what they use shares their fate.
  return inventory.found
    .filter((found) => !evidence.inState.has(found.cloudId) && concernsUs(found))
    .toSorted((a, b) => Number(a.usedBy !== undefined) - Number(b.usedBy !== undefined))
    .map((found) => ({ found, ...verdictOn(found) }));
}
