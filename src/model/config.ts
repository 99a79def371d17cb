// What teardown.yaml says. teardown.schema.json is its format.
import type { Lifecycle } from "./choices.js";
import { Refusal } from "./errors.js";
import type { DeclaredHook } from "./hooks.js";
import type { Tags } from "./marks.js";
import type { PlanOptions } from "./options.js";
import type { RuleSettings } from "./policy.js";
import type { Resource } from "./resource.js";
import { globMatcher } from "./selector.js";
import { splitUrn } from "./urn.js";

export interface Mark {
  readonly select: string;
  readonly mark: "protected" | "external" | "owned";
  readonly reason?: string;
  /** A glob for short stack names. Without it, the mark is for every stack. */
  readonly stack?: string;
}

export interface PlacedMark extends Mark {
  /** `teardown.yaml:12` */
  readonly where: string;
}

export interface DeclaredCluster {
  readonly name: string;
  readonly stack: string;
  readonly kubeconfig?: string;
  /** What external-dns has as --txt-owner-id in this cluster. */
  readonly externalDnsOwnerId?: string;
}

/** An operator that must let go of what it made before it is deleted. */
export interface DeclaredOperator {
  /** `NAMESPACE/NAME` */
  readonly deployment: string;
  /** The annotation on that Deployment that tells the operator to uninstall. */
  readonly annotation: string;
  readonly value?: string;
  /** The kinds whose objects it removes, each as `GROUP/Kind`. */
  readonly waitFor: readonly string[];
  /** A glob for short stack names. Without it, the operator is in every stack. */
  readonly stack?: string;
}

/** What `destroy` refuses, whatever its flags. Each stack is a glob for short names. */
export interface Guards {
  /** A tag's value is a glob too. */
  readonly neverDestroy?: { readonly stacks?: readonly string[]; readonly tags?: Tags };
  readonly needSavedPlan?: readonly string[];
  readonly maxDeletes?: number;
}

export interface Config {
  readonly marks: readonly PlacedMark[];
  readonly overrides: Readonly<Record<string, Lifecycle>>;
  readonly clusters: readonly DeclaredCluster[];
  readonly operators: readonly DeclaredOperator[];
  /** By rule name. */
  readonly policies: Readonly<Record<string, RuleSettings>>;
  readonly guards: Guards;
  readonly hooks: readonly DeclaredHook[];
}

export const NO_CONFIG: Config = {
  marks: [],
  overrides: {},
  clusters: [],
  operators: [],
  policies: {},
  guards: {},
  hooks: [],
};

export function inStacks(glob = "*"): (resource: Resource) => boolean {
  const matches = globMatcher(glob);
  return ({ urn }) => matches(splitUrn(urn).stack);
}

/** A change to the marks, in the file and in the state. */
export interface MarkEdit {
  readonly add: readonly Mark[];
  readonly remove: readonly PlacedMark[];
  /** The new `protect` flag of each entry whose flag changes, by id. */
  readonly flags: ReadonlyMap<string, boolean>;
}

/** The options with what the file adds for these resources. An option that is given wins. */
export function withConfig<Options extends PlanOptions>(
  options: Options,
  config: Config,
  resources: readonly Resource[],
): Options & Pick<DeclaredCluster, "externalDnsOwnerId"> {
  const clusters = config.clusters.filter(({ stack }) => resources.some(inStacks(stack)));
  const [cluster, second] = clusters;
  if (second && options.clusterName === undefined) {
    throw new Refusal(
      `teardown.yaml declares both ${cluster!.name} and ${second.name} for the selected stacks. Choose with --cluster-name.`,
    );
  }
  const declared = clusters.find(({ name }) => name === (options.clusterName ?? name));
  const lifecycleOverrides = { ...config.overrides, ...options.lifecycleOverrides };
  return {
    ...options,
    clusterName: options.clusterName ?? declared?.name,
    kubeconfig: options.kubeconfig ?? declared?.kubeconfig,
    externalDnsOwnerId: declared?.externalDnsOwnerId,
    ...(Object.keys(lifecycleOverrides).length > 0 && { lifecycleOverrides }),
  };
}
