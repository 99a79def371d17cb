import type { LoadBalancer, TargetGroup } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { LoadBalancerDescription } from "@aws-sdk/client-elastic-load-balancing";
import type { Found, Sort } from "../../../model/facts.js";
import type { Session } from "../session.js";

/** What one survey has listed once for all kinds. */
export interface Region {
  readonly session: Session;
  readonly networks: readonly string[];
  readonly classic: readonly LoadBalancerDescription[];
  readonly v2: readonly LoadBalancer[];
  /** Only those on the networks, each with the instances that it sends traffic to. */
  readonly targetGroups: readonly (TargetGroup & { instances: string[] })[];
}

/** A kind says how to list and how to delete. The planner weighs the evidence, and the executor waits and retries. */
export interface LeftoverKind {
  readonly type: string;
  readonly sort: Sort;
  list(region: Region): Promise<Omit<Found, "id" | "type" | "sort" | "place">[]>;
  remove(session: Session, leftover: Found): Promise<unknown>;
}
