// All that was found beside the state, judged for every ending cluster at once.
import type { JudgedLeftover } from "../model/decision.js";
import type { Cluster } from "../model/facts.js";
import type { Resource } from "../model/resource.js";
import { listOf } from "../model/words.js";
import type { Context } from "./context.js";
import { type SweepPlan, heldInState, planSweep } from "./sweep.js";
import type { Judgement } from "./verdicts.js";

export interface Leftover extends JudgedLeftover {
  readonly stack: string;
  /** Whether an ending cluster's evidence gave the verdict. */
  readonly judged: boolean;
}

export interface Leftovers {
  readonly sweeps: ReadonlyMap<Cluster, SweepPlan>;
  readonly all: readonly Leftover[];
}

/** `networks` are those that are to go, by cloud id. */
export function findLeftovers(
  context: Context,
  judgement: Judgement,
  networks: ReadonlyMap<string, Resource>,
): Leftovers {
  const { clusters, live } = context.facts;
  const ending = clusters.filter((cluster) => judgement.fates.get(cluster)!.ending);
  const sweeps = new Map(
    ending.map((cluster) => [cluster, planSweep(cluster, context, judgement, new Set(networks.keys()))]),
  );
  const byId = new Map<string, Leftover>();
  for (const [{ stack }, { leftovers }] of sweeps) {
    // What is foreign to one cluster may be a leftover of another that ends with it.
    const open = leftovers.filter(({ found }) => (byId.get(found.id)?.reason.code ?? "foreign") === "foreign");
    for (const leftover of open) byId.set(leftover.found.id, { ...leftover, stack, judged: true });
  }

  const inState = heldInState(judgement.verdicts);
  for (const found of live?.inventory?.found ?? []) {
    const network = networks.get(found.network ?? "");
    if (!network || byId.has(found.id) || inState.has(found.cloudId)) continue;
    const owners = listOf(found.owners);
    const hint = clusters.length === 0 ? ` (if the stack is that cluster, pass --cluster-name ${owners})` : "";
    const message = owners ? `it is tagged for cluster ${owners}${hint}` : "it is in no selected stack";
    byId.set(found.id, {
      found,
      action: "keep",
      reason: { code: "foreign", message },
      stack: network.stack,
      judged: false,
    });
  }
  return { sweeps, all: [...byId.values()] };
}
