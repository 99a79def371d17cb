// What the planner is told. Adapters gather it; nothing here has been judged yet.
import type { PlacedMark } from "./config.js";
import type { Tags } from "./marks.js";
import type { Resource } from "./resource.js";

/** Where to ask a cloud: with which provider of the state, and in which region if not the provider's own. */
export interface Place {
  readonly provider: string;
  readonly region?: string;
}

/** Something in a cloud, whether or not a state holds it. */
export interface CloudObject {
  readonly id: string;
  /** A Pulumi type token. */
  readonly type: string;
  readonly name: string;
  readonly cloudId: string;
  readonly place: Place;
}

/** What a rerun must know about a cluster once the resources that gave the evidence have left the state. */
export interface ClusterMemory {
  readonly name: string;
  readonly managed: boolean;
  readonly places: readonly Place[];
  /** These three hold cloud ids. `loadBalancers` also holds host names. */
  readonly networks: readonly string[];
  readonly machines: readonly string[];
  readonly loadBalancers: readonly string[];
}

export interface Cluster extends ClusterMemory {
  readonly id: string;
  readonly stack: string;
  /** The managed cluster's own entry. */
  readonly resource?: Resource;
  /** The entries that make it up, Kubernetes objects aside. */
  readonly members: readonly Resource[];
  /** The ids of the Kubernetes providers that point at it. */
  readonly providers: readonly string[];
}

export interface Machine {
  readonly cloudId: string;
  readonly network?: string;
  readonly running: boolean;
  /** The cloud ids of what made it, such as an auto scaling group. */
  readonly madeBy: readonly string[];
  readonly managedCluster?: string;
}

/** A candidate for the sweep. */
export interface Found extends CloudObject {
  readonly network?: string;
  readonly hostname?: string;
  /** The clusters whose controller's mark it carries. */
  readonly owners: readonly string[];
  /** Something that speaks against deleting it, whoever made it. */
  readonly objection?: string;
  /** The cloud ids of the machines that it sends traffic to. */
  readonly targets: readonly string[];
  /** The cloud ids of what cannot go while it stays, besides its network. Absent if not even that is held. */
  readonly holds?: readonly string[];
  /** The cloud id of something that deletes it along with itself. */
  readonly madeBy?: string;
  /** The cloud ids of the load balancers that use it. Absent for a load balancer. */
  readonly usedBy?: readonly string[];
}

export interface Inventory {
  readonly machines: readonly Machine[];
  readonly found: readonly Found[];
}

export interface KubeNode {
  readonly name: string;
  /** The last part of `providerID`. */
  readonly machine?: string;
  readonly ready: boolean;
}

export interface LoadBalancerService {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly labels: Tags;
  readonly hostnames: readonly string[];
}

/** `denied` is an API that may well be alive: the credentials or the kubeconfig are at fault. */
export interface NoAccess {
  readonly state: "unreachable" | "denied";
  readonly why: string;
}

export interface ClusterContents {
  readonly state: "up";
  readonly nodes: readonly KubeNode[];
  readonly services: readonly LoadBalancerService[];
}

export interface LiveFacts {
  /** By cluster id. Absent for a cluster with no kubeconfig. */
  readonly clusters: ReadonlyMap<string, ClusterContents | NoAccess>;
  /** The Kubernetes providers that the engine could not use, by id. */
  readonly providers: ReadonlyMap<string, NoAccess>;
  /** Providers whose kubeconfig is a file, with no UID to show that it leads to the right cluster. */
  readonly unproven: readonly string[];
  /** Entries that are not where such a file leads. */
  readonly mismatched: readonly string[];
  /** Absent with no cloud to ask. */
  readonly inventory?: Inventory;
  /** How each compared resource differs from the state, by id, as the rest of a sentence about it. */
  readonly drift?: ReadonlyMap<string, string>;
  /** Why a listing failed. What it would have shown is unknown. */
  readonly inventoryFailure?: string;
}

export interface Facts {
  readonly stacks: readonly string[];
  readonly resources: readonly Resource[];
  readonly clusters: readonly Cluster[];
  readonly marks: readonly PlacedMark[];
  readonly warnings: readonly string[];
  /** Absent when nothing was contacted. */
  readonly live?: LiveFacts;
}
