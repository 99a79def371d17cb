// Finds the clusters in a state: managed ones, marked ones, the one that the caller names, and those of a journal.
import type { Choices } from "../model/choices.js";
import { isDefined, unique } from "../model/collections.js";
import { Refusal } from "../model/errors.js";
import type { Cluster, ClusterMemory } from "../model/facts.js";
import { reachable } from "../model/graph.js";
import { isSubnet, roleOf } from "../model/kinds/index.js";
import { KUBERNETES_PROVIDER, sameServer } from "../model/kubeconfig.js";
import { CLUSTER_FORMAT_VERSION, CLUSTER_KEY, CLUSTER_TYPE } from "../model/marks.js";
import { networkOf, placeOf, uniquePlaces } from "../model/places.js";
import { type Resource, isKubernetesObject, property, recordedNeeds, tagsOf } from "../model/resource.js";
import { listOf } from "../model/words.js";
import { State } from "./state.js";

type Outline = Pick<Cluster, "name" | "stack" | "resource" | "members" | "providers" | "knownAs">;

export const isMachine = (resource: Resource): boolean => roleOf(resource) === "machine" && !resource.external;

const neededIn = (state: State) => (resource: Resource) =>
  recordedNeeds(resource)
    .map((id) => state.get(id))
    .filter(isDefined);

function managedCluster(state: State, resource: Resource): Outline {
  const endpoint = property(resource, "endpoint") ?? property(resource, "apiAddress");
  const dependsOnIt = (other: Resource) => reachable([other], neededIn(state)).has(resource);
  // A kubeconfig that cannot be read, such as an encrypted one, still shows where it came from.
  const pointsAtIt = (provider: Resource) =>
    state.server(provider.id)
      ? sameServer(state.server(provider.id), endpoint)
      : !!provider.propertyDependencies.kubeconfig?.length && dependsOnIt(provider);
  const providers = state.resources.filter((other) => other.type === KUBERNETES_PROVIDER && pointsAtIt(other));
  // pulumi-eks makes some node groups through CloudFormation.
  const runsNodes = (other: Resource) => isMachine(other) || other.type.startsWith("aws:cloudformation/stack:");
  return {
    name: property(resource, "name") ?? resource.cloudId ?? resource.name,
    stack: resource.stack,
    resource,
    members: [resource, ...state.resources.filter((other) => runsNodes(other) && dependsOnIt(other))],
    providers: providers.map(({ id }) => id),
    // Magnum gives its controllers the cluster's id, or with its Cluster API driver the stack's.
    ...(resource.type.startsWith("openstack:") && {
      knownAs: [resource.cloudId, property(resource, "stackId")].filter(isDefined),
    }),
  };
}

function selfManagedCluster(state: State, name: string, stack: string, parts: readonly Resource[]): Outline {
  const used = parts.map((part) => (isKubernetesObject(part) ? state.get(part.provider) : part));
  const providers = unique(used.filter((part) => part?.type === KUBERNETES_PROVIDER).map((part) => part!.id));
  const servers = unique(providers.map((id) => state.server(id)).filter(isDefined));
  const members = parts.filter((part) => !isKubernetesObject(part));
  // With several servers among them, nothing says which one is this cluster's.
  if (servers.length > 1) return { name, stack, members, providers: [] };
  const sameApi = state.resources.filter(({ id }) => sameServer(state.server(id), servers[0])).map(({ id }) => id);
  return { name, stack, members, providers: unique([...providers, ...sameApi]) };
}

function markedCluster(state: State, mark: Resource, managed: readonly Outline[]): Outline | undefined {
  const version = mark.outputs.formatVersion ?? CLUSTER_FORMAT_VERSION;
  if (version !== CLUSTER_FORMAT_VERSION) {
    throw new Refusal(`Cluster ${mark.name} was marked by a newer cluster-teardown. Upgrade to tear it down.`);
  }
  const name = property(mark, "name") ?? mark.name;
  const family = state.families([mark]);
  if (managed.some(({ resource }) => resource && family.has(resource))) return undefined;
  const tagged = (other: Resource) =>
    other.stack === mark.stack && !other.external && tagsOf(other)[CLUSTER_KEY] === name;
  const parts = state.resources.filter((other) => family.has(other) || tagged(other));
  return selfManagedCluster(state, name, mark.stack, parts);
}

function complete(state: State, outline: Outline, memory: ClusterMemory | undefined): Cluster {
  // Reading another team's security group does not put the cluster on that team's network.
  const onNetwork = outline.members.filter((member) => !member.external || roleOf(member) === "network");
  const runsOnNetwork = (member: Resource) => isMachine(member) || (member === outline.resource && !networkOf(member));
  const neededByMachines = [...reachable(outline.members.filter(runsOnNetwork), neededIn(state))];
  const subnets = neededByMachines.filter(isSubnet);
  const placed = [...onNetwork, ...subnets].filter((member) => networkOf(member) ?? runsOnNetwork(member));
  const machines = outline.members.filter((member) =>
    outline.resource ? member !== outline.resource : isMachine(member),
  );
  return {
    ...outline,
    id: `${outline.stack}/${outline.name}`,
    managed: outline.resource !== undefined || (memory?.managed ?? false),
    places: uniquePlaces([...placed.map(placeOf), ...(memory?.places ?? [])]),
    networks: unique([...placed.map(networkOf).filter(isDefined), ...(memory?.networks ?? [])]),
    machines: unique([...machines.map(({ cloudId }) => cloudId).filter(isDefined), ...(memory?.machines ?? [])]),
    loadBalancers: memory?.loadBalancers ?? [],
    kept: memory?.kept,
    knownAs: outline.knownAs ?? memory?.knownAs,
    externalDnsOwnerId: memory?.externalDnsOwnerId,
  };
}

export function findClusters(
  resources: readonly Resource[],
  { clusterName, externalDnsOwnerId }: Choices & Pick<Cluster, "externalDnsOwnerId">,
  remembered: readonly ClusterMemory[] = [],
): Cluster[] {
  const state = new State(resources);
  const current = state.resources.filter(({ external, replaced }) => !external && !replaced);
  const managed = current
    .filter((resource) => roleOf(resource) === "cluster")
    .map((each) => managedCluster(state, each));
  const marked = current.filter(({ type }) => type === CLUSTER_TYPE).map((mark) => markedCluster(state, mark, managed));
  const outlines = [...managed, ...marked.filter(isDefined)];
  const stack = state.resources[0]?.stack;
  if (stack === undefined) return [];

  const names = outlines.map(({ name }) => name);
  if (clusterName !== undefined && !names.includes(clusterName)) {
    if (names.length > 0)
      throw new Refusal(
        `The cluster is named ${clusterName} by --cluster-name or teardown.yaml, but the state holds cluster ${listOf(names)}.`,
      );
    outlines.push(selfManagedCluster(state, clusterName, stack, state.resources));
  }
  for (const { name, managed } of remembered) {
    // A name given now corrects the one that an earlier run was given.
    if (clusterName !== undefined || outlines.some((outline) => outline.name === name)) continue;
    // A managed cluster that has left the state is deleted, and only its sweep is owed.
    outlines.push(selfManagedCluster(state, name, stack, managed || outlines.length > 0 ? [] : state.resources));
  }
  const memoryOf = ({ name }: Outline) => remembered.find((memory) => memory.name === name);
  const clusters = outlines.map((outline) => ({
    ...complete(state, outline, memoryOf(outline)),
    ...(outline.name === clusterName && externalDnsOwnerId && { externalDnsOwnerId }),
  }));
  // One name can stand for a cluster in each of several regions.
  const isRepeated = (cluster: Cluster) => clusters.some((other) => other !== cluster && other.id === cluster.id);
  return clusters.map((cluster, index) =>
    isRepeated(cluster) ? { ...cluster, id: `${cluster.id}/${index}` } : cluster,
  );
}
