// The plan document. It holds no input or output of any resource, so it is safe to print and to store.

/** `release` leaves a resource in the cloud and drops it from the state. */
export type Action = "delete" | "keep" | "release";

export type ReasonCode =
  | "protected"
  | "shared"
  | "imported"
  | "data"
  | "external"
  | "retained"
  | "needed-by"
  | "part-of"
  | "contains"
  | "foreign"
  | "owned"
  | "workload"
  | "leftover";

export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
  /** The id of the resource that this verdict follows from. */
  readonly by?: string;
}

export interface Verdict {
  readonly action: Action;
  readonly reason: Reason;
}

/** Enough to name a resource to a person. */
export interface Subject {
  /** Unique in the plan. */
  readonly id: string;
  readonly type: string;
  readonly name: string;
  readonly cloudId?: string;
}

export interface PlannedResource extends Subject, Verdict {
  /** Absent for what is in no state. */
  readonly urn?: string;
  readonly stack: string;
  /** The stack itself, a component, a provider or a stack reference. */
  readonly bookkeeping?: true;
  /** The ids of the resources and steps that must be done first. */
  readonly after: readonly string[];
}

export interface Step {
  readonly id: string;
  /** `barrier` only waits. */
  readonly kind: "drain" | "barrier" | "sweep";
  /** A cluster's id. */
  readonly cluster: string;
  readonly description: string;
  readonly after: readonly string[];
}

export interface PlannedCluster {
  readonly id: string;
  readonly name: string;
  readonly stack: string;
  readonly ending: boolean;
  readonly why: string;
}

/** Something that stays, on a network that is to go. */
export interface Blocker {
  readonly id: string;
  /** The ids of what cannot go while it is there. */
  readonly pins: readonly string[];
  readonly message: string;
  readonly remedy: string;
}

export interface Plan {
  readonly formatVersion: 1;
  readonly stacks: readonly string[];
  readonly clusters: readonly PlannedCluster[];
  readonly resources: readonly PlannedResource[];
  readonly steps: readonly Step[];
  readonly blockers: readonly Blocker[];
  readonly warnings: readonly string[];
}

export const subjectOf = ({ id, type, name, cloudId }: Subject): Subject => ({
  id,
  type,
  name,
  ...(cloudId && { cloudId }),
});

export const hasWork = (plan: Plan): boolean => plan.resources.some(({ action }) => action !== "keep");
