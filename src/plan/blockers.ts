// What stays on a network that is to go.
import { isDefined } from "../model/collections.js";
import type { JudgedLeftover } from "../model/decision.js";
import type { Facts } from "../model/facts.js";
import type { Blocker } from "../model/plan.js";
import type { Resource } from "../model/resource.js";
import { label, listOf } from "../model/words.js";

/** Leftovers on a network that no ending cluster accounts for. Nothing is swept without a cluster. */
export function unclaimed(
  facts: Facts,
  judged: ReadonlyMap<string, unknown>,
  networks: ReadonlyMap<string, Resource>,
): JudgedLeftover[] {
  const inState = new Set(facts.resources.map(({ cloudId }) => cloudId));
  const found = facts.live?.inventory?.found ?? [];
  return found
    .filter(({ id, cloudId, network }) => !judged.has(id) && !inState.has(cloudId) && networks.has(network ?? ""))
    .map((each) => {
      const owners = listOf(each.owners);
      const hint = facts.clusters.length === 0 ? ` (if the stack is that cluster, pass --cluster-name ${owners})` : "";
      const message = owners ? `it is tagged for cluster ${owners}${hint}` : "it is in no selected stack";
      return { found: each, action: "keep", reason: { code: "foreign", message } };
    });
}

export function findBlockers(leftovers: readonly JudgedLeftover[], networks: ReadonlyMap<string, Resource>): Blocker[] {
  return leftovers
    .map(({ found, action, reason }) => {
      const network = networks.get(found.network ?? "");
      // A target group does not keep its VPC from being deleted.
      if (action !== "keep" || !network || found.type.endsWith(":TargetGroup")) return undefined;
      const message = `${label(found)} stays on ${label(network)}, which cannot go while it is there: ${reason.message}`;
      return { id: found.id, pins: [network.id], message, remedy: "Have its owner delete or move it." };
    })
    .filter(isDefined);
}
