// Gathers the live facts about a state. Each SDK is loaded only if the state has a use for it.
import { isDefined, unique } from "../model/collections.js";
import { messageOf } from "../model/errors.js";
import type { Cluster, LiveFacts } from "../model/facts.js";
import { roleOf } from "../model/kinds/index.js";
import { KUBERNETES_PROVIDER } from "../model/kubeconfig.js";
import { isAws, networkOf, placeOf, uniquePlaces } from "../model/places.js";
import type { Cloud, ClusterApi } from "../model/ports.js";
import type { Resource } from "../model/resource.js";
import type { KubernetesView } from "./kubernetes/index.js";

export interface Observation {
  readonly live: LiveFacts;
  readonly cloud: Cloud;
  readonly apis: ReadonlyMap<string, ClusterApi>;
}

export interface Access {
  readonly workDir: string;
  readonly kubeconfig?: string;
}

/** For a state with nothing in a cloud that an adapter knows. The engine's word is then the proof. */
const NO_CLOUD: Cloud = {
  survey: () => Promise.resolve({ machines: [], found: [] }),
  remove: () => Promise.reject(new Error("there is no cloud to delete from")),
  exists: () => Promise.resolve(new Map()),
  holders: () => Promise.resolve(new Map()),
};

async function openCloud(resources: readonly Resource[], clusters: readonly Cluster[]): Promise<Cloud> {
  if (!resources.some(isAws) && clusters.every(({ places }) => places.length === 0)) return NO_CLOUD;
  const aws = new (await import("./aws/index.js")).Aws(resources);
  await aws.checkIdentity();
  return aws;
}

async function viewKubernetes(
  resources: readonly Resource[],
  clusters: readonly Cluster[],
  access: Access,
): Promise<KubernetesView> {
  if (access.kubeconfig === undefined && !resources.some(({ type }) => type === KUBERNETES_PROVIDER)) {
    return { apis: new Map(), clusters: new Map(), providers: new Map(), mismatched: [], unproven: [] };
  }
  return (await import("./kubernetes/index.js")).observeKubernetes(resources, clusters, access);
}

export async function observe(
  resources: readonly Resource[],
  clusters: readonly Cluster[],
  access: Access,
): Promise<Observation> {
  const [cloud, { apis, ...kubernetes }] = await Promise.all([
    openCloud(resources, clusters),
    viewKubernetes(resources, clusters, access),
  ]);
  const ownNetworks = resources.filter((resource) => roleOf(resource) === "network" && !resource.external);
  const nodes = [...kubernetes.clusters.values()].flatMap((contents) =>
    contents.state === "up" ? contents.nodes : [],
  );
  const where = {
    places: uniquePlaces([...clusters.flatMap(({ places }) => places), ...ownNetworks.map(placeOf)]),
    networks: unique([
      ...clusters.flatMap(({ networks }) => networks),
      ...ownNetworks.map(networkOf).filter(isDefined),
    ]),
    machines: unique([
      ...clusters.flatMap(({ machines }) => machines),
      ...nodes.map(({ machine }) => machine).filter(isDefined),
    ]),
  };
  if (where.places.length === 0) return { cloud, apis, live: kubernetes };
  const listed = await cloud.survey(where).then(
    (inventory) => ({ inventory }),
    (error: unknown) => ({ inventoryFailure: messageOf(error) }),
  );
  return { cloud, apis, live: { ...kubernetes, ...listed } };
}
