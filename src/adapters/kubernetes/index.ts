// Looks into the clusters of a state, with the state's own kubeconfigs.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { groupBy, isDefined } from "../../model/collections.js";
import { Refusal, asFailure, messageOf } from "../../model/errors.js";
import type { Cluster, LiveFacts } from "../../model/facts.js";
import { kubeconfigOf, sameServer } from "../../model/kubeconfig.js";
import type { ClusterApi, ClusterContents, NoAccess } from "../../model/kubernetes.js";
import { type Resource, isKubernetesObject, property } from "../../model/resource.js";
import { storedKubeconfig } from "../../model/stored-kubeconfig.js";
import { textAt } from "../../model/values.js";
import { KubernetesApi } from "./api.js";
import { loadKubeconfig } from "./kubeconfig.js";

const MOST_READS_AT_ONCE = 16;
const SECOND_TRY_AFTER_MS = 500;

export interface KubernetesView extends Pick<LiveFacts, "clusters" | "providers" | "mismatched" | "unproven"> {
  /** By cluster id. */
  readonly apis: ReadonlyMap<string, ClusterApi>;
}

interface Connection {
  readonly api?: KubernetesApi;
  readonly problem?: NoAccess;
  /** Whether it is known to lead to the cluster that the state means. */
  readonly proven: boolean;
  readonly mismatched: readonly string[];
}

function noAccess(error: unknown): NoAccess {
  const failure = asFailure(error);
  return { state: failure.retryable ? "unreachable" : "denied", why: failure.message };
}

/** One dropped connection must not pass for a dead cluster. */
const twice = <Reply>(ask: () => Promise<Reply>): Promise<Reply> =>
  ask().catch(async (error: unknown) => {
    if (!asFailure(error).retryable) throw error;
    await sleep(SECOND_TRY_AFTER_MS);
    return ask();
  });

/** For each object with a UID in the state: whether the API has one of that name, and whether it is that very one. */
async function compareUids(api: KubernetesApi, objects: readonly Resource[]) {
  const limit = pLimit(MOST_READS_AT_ONCE);
  const compare = async (object: Resource) => {
    const [apiVersion, kind, uid] = [["apiVersion"], ["kind"], ["metadata", "uid"]].map((path) =>
      property(object, ...path),
    );
    const [name, namespace] = object.cloudId?.split("/").reverse() ?? [];
    const live =
      apiVersion && kind && uid && name && (await twice(() => api.uidOf(apiVersion, kind, { name, namespace })));
    return apiVersion && kind && uid ? { id: object.id, exists: !!live, same: live === uid } : undefined;
  };
  return (await Promise.all(objects.map((object) => limit(() => compare(object))))).filter(isDefined);
}

async function connect(provider: Resource, objects: readonly Resource[], workDir: string): Promise<Connection> {
  const source = {
    ...kubeconfigOf(provider),
    context: textAt(provider.inputs, "context"),
    cluster: textAt(provider.inputs, "cluster"),
  };
  try {
    const api = new KubernetesApi(loadKubeconfig(source, workDir));
    await twice(() => api.ping());
    if (source.text) return { api, proven: true, mismatched: [] };
    // A file, unlike a text in the state, may have been pointed at another cluster since.
    const compared = await compareUids(api, objects);
    const proven = compared.some(({ same }) => same);
    // Some may have been deleted by hand. If none is there, this is most likely another cluster.
    const mismatched = compared.filter(({ same, exists }) => !same && (exists || !proven)).map(({ id }) => id);
    return { api, proven, mismatched };
  } catch (error) {
    return { problem: noAccess(error), proven: false, mismatched: [] };
  }
}

function openGiven(path: string, clusters: readonly Cluster[]): { api: KubernetesApi; cluster: Cluster } {
  let api: KubernetesApi;
  try {
    api = new KubernetesApi(loadKubeconfig({ path }, process.cwd()));
  } catch (error) {
    throw new Refusal(`--kubeconfig ${path}: ${messageOf(error)}.`);
  }
  const [cluster, ...others] = clusters.filter(
    ({ resource }) => !resource || sameServer(property(resource, "endpoint"), api.server),
  );
  if (cluster && others.length === 0) return { api, cluster };
  if (clusters.length === 0)
    throw new Refusal("--kubeconfig only gives access, and the state names no cluster. Add --cluster-name.");
  throw new Refusal(
    `--kubeconfig ${path} points at ${api.server}, and the state does not tell which of its clusters that is.`,
  );
}

async function contentsOf(api: KubernetesApi): Promise<ClusterContents> {
  const [nodes, services] = await twice(() => Promise.all([api.nodes(), api.loadBalancerServices()]));
  return { state: "up", nodes, services };
}

export async function observeKubernetes(
  resources: readonly Resource[],
  clusters: readonly Cluster[],
  { workDir, kubeconfig }: { workDir: string; kubeconfig?: string },
): Promise<KubernetesView> {
  const given = kubeconfig === undefined ? undefined : openGiven(kubeconfig, clusters);
  const objects = groupBy(resources.filter(isKubernetesObject), ({ provider }) => provider);
  const isUsed = ({ id, inputs }: Resource) =>
    !textAt(inputs, "renderYamlToDirectory") &&
    (objects.has(id) || clusters.some(({ providers }) => providers.includes(id)));
  const connecting = resources
    .filter(isUsed)
    .map(async (provider) => [provider.id, await connect(provider, objects.get(provider.id) ?? [], workDir)] as const);
  const connections = new Map(await Promise.all(connecting));

  const apis = new Map<string, ClusterApi>();
  const contents = new Map<string, ClusterContents | NoAccess>();
  const look = async (cluster: Cluster) => {
    const stored = storedKubeconfig(cluster, resources);
    const own = stored
      ? [await connect(stored, [], workDir)]
      : cluster.providers.map((id) => connections.get(id)).filter(isDefined);
    const api = given?.cluster === cluster ? given.api : own.find(({ proven }) => proven)?.api;
    const problems = own.map(({ problem }) => problem).filter(isDefined);
    const seen = api
      ? await contentsOf(api).catch(noAccess)
      : (problems.find(({ state }) => state === "denied") ?? problems[0]);
    if (api) apis.set(cluster.id, api);
    if (seen) contents.set(cluster.id, seen);
  };
  await Promise.all(clusters.map(look));
  return {
    apis,
    clusters: contents,
    providers: new Map([...connections].flatMap(([id, { problem }]) => (problem ? [[id, problem] as const] : []))),
    unproven: [...connections].filter(([, { api, proven }]) => api && !proven).map(([id]) => id),
    mismatched: [...connections.values()].flatMap(({ mismatched }) => mismatched),
  };
}
