export const SWEEP_MODES = ["owned", "network", "off"] as const;
export type SweepMode = (typeof SWEEP_MODES)[number];

/** What the caller decides about a plan. Leaving a field out gives the safe behaviour. */
export interface Choices {
  /** Says that the stack is this cluster, by the name that its controllers put on what they create. */
  readonly clusterName?: string;
  /** `network` also takes unmarked load balancers on a network that goes; `off` takes nothing. Default `owned`. */
  readonly sweep?: SweepMode;
  /** False leaves LoadBalancer Services alone, and their load balancers to the sweep. */
  readonly drain?: boolean;
  /** Deletes the disks and snapshots in the state. */
  readonly deleteVolumes?: boolean;
}
