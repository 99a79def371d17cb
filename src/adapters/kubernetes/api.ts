// One API server, and objects of any kind in it.
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeConfig } from "@kubernetes/client-node";
import { Failure } from "../../model/errors.js";
import { type KubeObject, ORPHANS_KEY, type ObjectName, groupOf } from "../../model/kube-object.js";
import type { ClusterApi, Discovery, Scope, ServedKind, SoftSecret } from "../../model/kubernetes.js";
import { type Props, textAt, valueAt } from "../../model/values.js";
import { basePath, discover } from "./discovery.js";
import { READ_IN_FULL, toObject } from "./objects.js";
import { judgeSecret } from "./soft-secrets.js";
import { type Request, Transport } from "./transport.js";
import { followChanges } from "./watch.js";

const LOGIN_TIMEOUT_MS = 60_000;
const PAGE_SIZE = "500";
/** Between two listings, once a watch has ended or where it is not allowed. */
const RELIST_PAUSE_MS = 1000;

function requestFor(served: ServedKind, verb: string, { namespace, name }: Partial<ObjectName>): Request {
  const { kind, version, plural, namespaced } = served;
  const group = groupOf(kind);
  const within = namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  const metadataOnly = `application/json;as=PartialObjectMetadata${verb === "list" ? "List" : ""};g=meta.k8s.io;v=v1`;
  const where = within ? ` in namespace ${namespace}` : namespaced ? " in all namespaces" : "";
  return {
    path: `${basePath(group, version)}${within}/${plural}${name ? `/${encodeURIComponent(name)}` : ""}`,
    accept: READ_IN_FULL.has(kind) ? undefined : `${metadataOnly},application/json`,
    needs: `${verb} ${plural}${group === "core" ? "" : `.${group}`}${where}`,
  };
}

export class KubernetesApi implements ClusterApi {
  readonly server: string;
  private readonly transport: Transport;
  private discovery?: Promise<Discovery>;

  constructor(config: KubeConfig, loginTimeoutMs = LOGIN_TIMEOUT_MS) {
    this.transport = new Transport(config, loginTimeoutMs);
    this.server = this.transport.server;
  }

  async ping(): Promise<void> {
    await this.transport.send({ path: "/version" });
  }

  discover(afresh = false): Promise<Discovery> {
    if (afresh) this.discovery = undefined;
    return (this.discovery ??= discover(this.transport).catch((error: unknown) => {
      this.discovery = undefined;
      throw error;
    }));
  }

  async list(kind: string, scope: Scope = {}): Promise<KubeObject[]> {
    const served = await this.served(kind);
    return served ? (await this.listPages(served, scope)).objects : [];
  }

  async get(name: ObjectName): Promise<KubeObject | undefined> {
    const served = await this.served(name.kind);
    const reply = served && (await this.transport.send(requestFor(served, "get", name), [404]));
    return served && reply?.status !== 404 ? toObject(served, reply?.json) : undefined;
  }

  async watch(kind: string, scope: Scope, onChange: Parameters<ClusterApi["watch"]>[2], signal: AbortSignal) {
    const served = await this.served(kind);
    if (!served) return onChange(new Map());
    while (!signal.aborted) {
      const { objects, resourceVersion } = await this.listPages(served, scope);
      const byUid = new Map(objects.map((object) => [object.uid, object]));
      onChange(byUid);
      const query = { watch: "true", labelSelector: scope.labels, resourceVersion };
      for await (const event of followChanges(
        this.transport,
        { ...requestFor(served, "watch", scope), query },
        signal,
      )) {
        const object = toObject(served, event.object);
        if (event.deleted) byUid.delete(object.uid);
        else byUid.set(object.uid, object);
        onChange(byUid);
      }
      await sleep(RELIST_PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  }

  async delete(object: KubeObject, { unchanged = false } = {}): Promise<boolean> {
    const { kind, uid, resourceVersion, annotations } = object;
    const served = await this.served(kind);
    if (!served) return true;
    const body = {
      preconditions: { uid, ...(unchanged && { resourceVersion }) },
      propagationPolicy: annotations[ORPHANS_KEY]?.toLowerCase() === "orphan" ? "Orphan" : "Background",
    };
    // 409: it has changed, or the name now belongs to another object, so that ours is gone.
    const request = { ...requestFor(served, "delete", object), method: "DELETE", body } as const;
    return (await this.transport.send(request, [404, 409])).status !== 409 || !unchanged;
  }

  async patch(object: KubeObject, change: Props, { unchanged = false, dryRun = false } = {}): Promise<boolean> {
    const { kind, uid, resourceVersion } = object;
    const served = await this.served(kind);
    if (!served) return false;
    const request: Request = {
      ...requestFor(served, "patch", object),
      method: "PATCH",
      query: { dryRun: dryRun ? "All" : undefined },
      body: { ...change, metadata: { ...(change.metadata as Props), uid, ...(unchanged && { resourceVersion }) } },
    };
    const reply = await this.transport.send(request, [404, 409, 422]);
    if (reply.status < 300) return true;
    if (reply.status === 404 || (await this.get(object))?.uid !== uid) return false;
    throw this.transport.refusal(request, reply);
  }

  judgeSecret(secret: KubeObject): Promise<SoftSecret> {
    return judgeSecret(this, secret);
  }

  private async served(kind: string): Promise<ServedKind | undefined> {
    const { kinds, deadGroups } = await this.discover();
    if (kinds.has(kind) || !deadGroups.includes(groupOf(kind))) return kinds.get(kind);
    throw new Failure("transient", `the server behind API group ${groupOf(kind)} does not answer`);
  }

  private async listPages(served: ServedKind, scope: Scope) {
    const objects: KubeObject[] = [];
    for (let next: string | undefined; ;) {
      const query = { limit: PAGE_SIZE, labelSelector: scope.labels, continue: next };
      // 404: its definition has been deleted since, and all its objects before that.
      const { status, json } = await this.transport.send({ ...requestFor(served, "list", scope), query }, [404]);
      const items = status === 404 ? [] : valueAt(json, "items");
      if (items === undefined) throw new Failure("transient", `${this.server} gave no list of ${served.plural}`);
      for (const item of (items ?? []) as unknown[]) objects.push(toObject(served, item));
      next = textAt(json, "metadata", "continue");
      if (!next) return { objects, resourceVersion: textAt(json, "metadata", "resourceVersion") };
    }
  }
}
