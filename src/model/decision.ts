// A plan, with what its execution needs and its document must not show.
import type { CloudObject, ClusterMemory, Found, Inventory, LoadBalancerService } from "./facts.js";
import type { Plan, Verdict } from "./plan.js";
import type { Resource } from "./resource.js";

export interface Workload {
  /** The id under which the plan lists it: a state entry's, if a stack declares it. */
  readonly id: string;
  readonly service: LoadBalancerService;
}

export interface JudgedLeftover extends Verdict {
  readonly found: Found;
}

export interface EndingCluster {
  readonly id: string;
  readonly stack: string;
  readonly memory: ClusterMemory;
  /** The entries whose deletion ends it. */
  readonly body: readonly string[];
  /** The entries that live inside it and are to go. */
  readonly objects: readonly string[];
  /** Those of them that are not to be deleted, only released once it is gone. */
  readonly stranded: readonly string[];
  readonly workloads: readonly Workload[];
  /** What the plan expects the sweep to take. */
  readonly leftovers: readonly Found[];
  /** Applies the plan's evidence rules to a fresh listing. */
  readonly judge: (inventory: Inventory) => JudgedLeftover[];
}

export interface Decision {
  readonly plan: Plan;
  readonly resources: ReadonlyMap<string, Resource>;
  readonly ending: readonly EndingCluster[];
  /** What must still exist afterwards, if it exists now. */
  readonly survivors: readonly CloudObject[];
}
