// Which kinds an API server has. A group whose own server is dead must not hide the others.
import { isDefined } from "../../model/collections.js";
import { Failure } from "../../model/errors.js";
import type { Discovery, ServedKind } from "../../model/kubernetes.js";
import { asList, textAt, textsIn, valueAt } from "../../model/values.js";
import type { Transport } from "./transport.js";

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

/** One version of one group. It has no `resources` if its server is dead. */
interface GroupVersion {
  readonly group: string;
  readonly version: string;
  readonly resources?: unknown[];
}

export const basePath = (group: string, version: string): string =>
  group === "core" ? `/api/${version}` : `/apis/${group}/${version}`;

function fromAggregated(json: unknown): GroupVersion[] {
  return asList(valueAt(json, "items")).flatMap((item) =>
    asList(valueAt(item, "versions")).map((each) => ({
      group: textAt(item, "metadata", "name") ?? "core",
      version: textAt(each, "version") ?? "",
      resources: textAt(each, "freshness") === "Stale" ? undefined : asList(valueAt(each, "resources")),
    })),
  );
}

/** Before Kubernetes 1.30, each version of each group has to be asked. */
function askEach(transport: Transport, json: unknown): Promise<GroupVersion[]> {
  const named = asList(valueAt(json, "groups")).flatMap((group) =>
    asList(valueAt(group, "versions")).map((each) => [textAt(group, "name") ?? "", textAt(each, "version") ?? ""]),
  );
  const core = textsIn(valueAt(json, "versions")).map((version) => ["core", version]);
  return Promise.all(
    [...core, ...named].map(async ([group = "", version = ""]) => {
      const { status, json: list } = await transport.send({ path: basePath(group, version) }, [404, 503]);
      return { group, version, resources: status === 503 ? undefined : asList(valueAt(list, "resources")) };
    }),
  );
}

function toKind({ group, version }: GroupVersion, resource: unknown): ServedKind | undefined {
  const plural = textAt(resource, "resource") ?? textAt(resource, "name") ?? "";
  const verbs = textsIn(valueAt(resource, "verbs"));
  if (plural.includes("/") || !verbs.includes("list") || !verbs.includes("delete")) return undefined;
  return {
    kind: `${group}/${textAt(resource, "responseKind", "kind") ?? textAt(resource, "kind")}`,
    version,
    plural,
    namespaced: textAt(resource, "scope") === "Namespaced" || valueAt(resource, "namespaced") === true,
    categories: textsIn(valueAt(resource, "categories")),
  };
}

export async function discover(transport: Transport): Promise<Discovery> {
  const read = async (path: string) => {
    const { json } = await transport.send({ path, accept: AGGREGATED });
    return textAt(json, "kind") === "APIGroupDiscoveryList" ? fromAggregated(json) : askEach(transport, json);
  };
  const versions = (await Promise.all(["/api", "/apis"].map(read))).flat();
  const served = versions.flatMap((each) => each.resources?.map((resource) => toKind(each, resource)) ?? []);
  // Versions come with the preferred one first.
  const kinds = new Map(
    served
      .filter(isDefined)
      .map((kind) => [kind.kind, kind] as const)
      .reverse(),
  );
  if (!kinds.has("core/Namespace")) throw new Failure("forbidden", `${transport.server} is no Kubernetes API server`);
  return { kinds, deadGroups: [...new Set(versions.filter(({ resources }) => !resources).map(({ group }) => group))] };
}
