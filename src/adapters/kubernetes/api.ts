// One API server, through the official client.
import { spawn } from "node:child_process";
import {
  ApiException,
  CoreV1Api,
  type KubeConfig,
  KubernetesObjectApi,
  type V1ListMeta,
  type V1Service,
  VersionApi,
} from "@kubernetes/client-node";
import { isDefined } from "../../model/collections.js";
import { Failure, messageOf } from "../../model/errors.js";
import type { ClusterApi, KubeNode, LoadBalancerService } from "../../model/kubernetes.js";
import { textAt } from "../../model/values.js";

const REQUEST_TIMEOUT_MS = 15_000;
const LOGIN_TIMEOUT_MS = 60_000;
const PAGE_SIZE = 500;
const CLEANUP_FINALIZERS = ["service.kubernetes.io/load-balancer-cleanup", "service.k8s.aws/resources"];
const NO_ANSWER = /^(ECONN\w+|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN|EPIPE)$/;

const statusOf = (error: unknown) => (error instanceof ApiException ? error.code : undefined);

/** `transient` is no answer. Anything else, such as a wrong certificate, may come from a cluster that is alive. */
function toFailure(error: unknown, server: string): Failure {
  const status = statusOf(error);
  if (status)
    return new Failure(
      status >= 500 || status === 429 ? "transient" : "forbidden",
      `${server} answered with status ${status}`,
    );
  const code = textAt(error, "code");
  if (error instanceof Error && error.name === "AbortError")
    return new Failure("transient", `${server} did not answer`);
  if (code && NO_ANSWER.test(code)) return new Failure("transient", `${server} did not answer: ${code}`);
  return new Failure(
    "forbidden",
    `cannot log in to ${server}: ${messageOf(error).trim().split("\n")[0] || "its credential plugin gave no answer"}`,
  );
}

function toService({ metadata, spec, status }: V1Service): LoadBalancerService {
  const { namespace = "", name = "", uid = "", labels = {}, annotations = {} } = metadata ?? {};
  const hostnames =
    status?.loadBalancer?.ingress?.flatMap(({ hostname, ip }) => [hostname, ip]).filter(isDefined) ?? [];
  return {
    namespace,
    name,
    uid,
    labels,
    hostnames,
    balancerId: annotations["loadbalancer.openstack.org/load-balancer-id"],
    askedAddress: spec?.loadBalancerIP,
    keepsAddress: annotations["loadbalancer.openstack.org/keep-floatingip"] === "true",
  };
}

/** A Service that has just changed its type may still have its load balancer. */
const hasLoadBalancer = ({ spec, metadata }: V1Service) =>
  spec?.type === "LoadBalancer" || metadata?.finalizers?.some((finalizer) => CLEANUP_FINALIZERS.includes(finalizer));

/** A credential plugin that waits for a person would hang the run, and the client has no setting against it. */
function limitLogins(config: KubeConfig, timeout: number): void {
  const { authenticators } = config as unknown as { authenticators: { execFn?: unknown }[] };
  for (const authenticator of authenticators.filter((each) => each.execFn)) {
    authenticator.execFn = (command: string, args: string[] | null, options: object) =>
      spawn(command, args ?? [], { ...options, timeout, stdio: ["ignore", "pipe", "pipe"] });
  }
}

export class KubernetesApi implements ClusterApi {
  readonly server: string;
  private readonly core: CoreV1Api;
  private objects?: KubernetesObjectApi;

  constructor(
    private readonly config: KubeConfig,
    loginTimeoutMs = LOGIN_TIMEOUT_MS,
  ) {
    limitLogins(config, loginTimeoutMs);
    const url = config.getCurrentCluster()!.server;
    this.server = url.replace(/\/\/[^/]*@/, "//");
    // The client has no timeout of its own, and this is the one hook that all its APIs call for each request.
    const authenticate = config.applySecurityAuthentication.bind(config);
    config.applySecurityAuthentication = async (request) => {
      await authenticate(request);
      request.setSignal(AbortSignal.timeout(REQUEST_TIMEOUT_MS));
    };
    this.core = config.makeApiClient(CoreV1Api);
  }

  async ping(): Promise<void> {
    await this.call(this.config.makeApiClient(VersionApi).getCode());
  }

  async nodes(): Promise<KubeNode[]> {
    const nodes = await this.listAll((page) => this.core.listNode(page));
    return nodes.map(({ metadata, spec, status }) => ({
      name: metadata?.name ?? "",
      machine: spec?.providerID?.split("/").at(-1) || undefined,
      ready:
        status?.conditions?.some((condition) => condition.type === "Ready" && condition.status === "True") ?? false,
    }));
  }

  async loadBalancerServices(): Promise<LoadBalancerService[]> {
    const services = await this.listAll((page) => this.core.listServiceForAllNamespaces(page));
    return services.filter(hasLoadBalancer).map(toService);
  }

  async deleteService({ namespace, name, uid }: LoadBalancerService): Promise<void> {
    // 409: the name now belongs to another object, so ours is gone.
    await this.call(
      this.core.deleteNamespacedService({ namespace, name, body: { preconditions: { uid } } }),
      [404, 409],
    );
  }

  /** Undefined if there is no such object. */
  async uidOf(
    apiVersion: string,
    kind: string,
    metadata: { name: string; namespace?: string },
  ): Promise<string | undefined> {
    const objects = (this.objects ??= KubernetesObjectApi.makeApiClient(this.config));
    const reading = objects.read({ apiVersion, kind, metadata }).catch((error: unknown) => {
      if (messageOf(error).startsWith("Unrecognized API version and kind")) return undefined;
      throw error;
    });
    return (await this.call(reading, [404]))?.metadata?.uid;
  }

  private async listAll<Item>(
    list: (page: { limit: number; _continue?: string }) => Promise<{ items: Item[]; metadata?: V1ListMeta }>,
  ) {
    const items: Item[] = [];
    let next: string | undefined;
    do {
      const page = (await this.call(list({ limit: PAGE_SIZE, _continue: next })))!;
      items.push(...page.items);
      next = page.metadata?._continue;
    } while (next);
    return items;
  }

  private async call<Reply>(request: Promise<Reply>, harmless: number[] = []): Promise<Reply | undefined> {
    return request.catch((error: unknown) => {
      if (harmless.includes(statusOf(error) ?? 0)) return undefined;
      throw toFailure(error, this.server);
    });
  }
}
