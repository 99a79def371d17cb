// What was seen inside a cluster, and what the executor asks of its API.
import type { Tags } from "./marks.js";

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
  /** The host names and addresses in its status. */
  readonly hostnames: readonly string[];
  /** The load balancer's own id, where the controller writes it to the object. */
  readonly balancerId?: string;
  /** The address that its author asked for. */
  readonly askedAddress?: string;
  /** Whether its controller was told to leave its floating IP. */
  readonly keepsAddress?: boolean;
}

/** A PersistentVolume that has a disk in a cloud. */
export interface KubeVolume {
  readonly name: string;
  readonly cloudId: string;
  /** `namespace/name` */
  readonly claim?: string;
  /** Whether its own reclaim policy is Retain, whatever a teardown has set since. */
  readonly retained: boolean;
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
  readonly volumes?: readonly KubeVolume[];
}

/** Each method rejects with a Failure. */
export interface ClusterApi {
  loadBalancerServices(): Promise<LoadBalancerService[]>;
  /** Deletes that very object, and never a later one of the same name. */
  deleteService(service: LoadBalancerService): Promise<void>;
}
