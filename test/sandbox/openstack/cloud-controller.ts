// Stand-in for the OpenStack cloud controller and the kubelets. It runs "on" the cluster's servers: with none left,
// it does nothing, and finalizers, load balancers and routes stay where they are.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { IngressController } from "./ingress-controller.js";
import { addNodeRoute, nodeOf, podRangeOf } from "./nodes.js";
import { createServiceLoadBalancer, deleteServiceLoadBalancer, loadBalancerName } from "./service-load-balancer.js";

const FINALIZER = "service.kubernetes.io/load-balancer-cleanup";
const annotation = (name) => `loadbalancer.openstack.org/${name}`;
const PASS_MS = 500;

export class OpenStackController {
  /** A server that starts with this user data joins the cluster. Its metadata `cluster` is the cluster's name. */
  bootstrap = `#!/bin/sh\n# joins the sandbox's cluster ${randomUUID()}\n`;
  private joining = new Set();
  private nodes = new Map();
  private stopped = false;
  private loop = this.run();

  constructor(
    private kubernetes,
    private cloud,
    proxy,
  ) {
    proxy.on("call", (_project, { method, path, body }, reply) => {
      if (body?.server?.user_data === btoa(this.bootstrap)) this.joining.add(reply.server.id);
      if (method === "DELETE") this.nodes.delete(path.split("/servers/")[1]);
    });
  }

  async stop() {
    this.stopped = true;
    await this.loop;
  }

  /** One Service at a time, as the real controller does by default. A failure is tried again on the next pass. */
  private async run() {
    const attempt = (work) => work.catch((error) => console.error(`OpenStack controller: ${error.message}`));
    await sleep(PASS_MS);
    const ingresses = new IngressController(this.kubernetes, this.cloud);
    for (; !this.stopped; await sleep(PASS_MS)) {
      for (const id of this.joining) await attempt(this.join(id));
      if (this.nodes.size === 0) continue;
      await attempt(ingresses.pass([...this.nodes.values()][0]));
      for (const service of (await attempt(this.kubernetes.services())) ?? []) {
        if (!this.stopped) await attempt(this.reconcile(service));
      }
    }
  }

  private async join(id) {
    const server = await this.cloud.nova.get("servers", id);
    if (server?.status === "BUILD") return;
    if (server?.status === "ACTIVE") {
      const node = await nodeOf(this.cloud, server);
      const spec = { providerID: `openstack:///${id}`, podCIDR: podRangeOf(node) };
      const object = await this.kubernetes.apply({
        apiVersion: "v1",
        kind: "Node",
        metadata: { name: node.name },
        spec,
      });
      const addresses = [{ type: "InternalIP", address: node.address }];
      const conditions = [{ type: "Ready", status: "True" }];
      await this.kubernetes.patch(object, { status: { addresses, conditions } }, "/status");
      await addNodeRoute(this.cloud, node);
      this.nodes.set(id, { ...node, cluster: server.metadata.cluster });
    }
    this.joining.delete(id);
  }

  /** What the Service asks of the cloud, or undefined if no server is left to act on it. */
  private async requestOf({ metadata: { uid, namespace, name, annotations = {} }, spec }) {
    for (const id of this.nodes.keys()) if (!(await this.cloud.nova.get("servers", id))) this.nodes.delete(id);
    const nodes = [...this.nodes.values()];
    if (nodes.length === 0) return undefined;
    const [{ cluster, subnetId }, service] = [nodes[0], `${namespace}/${name}`];
    const byName = () => this.cloud.octavia.list("loadbalancers", { name: loadBalancerName(cluster, service) });
    const isInternal = annotations["service.beta.kubernetes.io/openstack-internal-load-balancer"] === "true";
    return {
      ...{ cluster, service, uid, subnetId, nodes, ports: spec.ports, group: true },
      loadBalancerId: annotations[annotation("load-balancer-id")] ?? (await byName())[0]?.id,
      floatingIp: !isInternal && (spec.loadBalancerIP ?? true),
      keepFloatingIp: annotations[annotation("keep-floatingip")] === "true",
    };
  }

  private async reconcile(service) {
    const { uid, finalizers = [], deletionTimestamp } = service.metadata;
    const wanted = service.spec.type === "LoadBalancer" && !service.spec.loadBalancerClass && !deletionTimestamp;
    const handled = finalizers.includes(FINALIZER);
    if (wanted ? service.status.loadBalancer.ingress || this.joining.size > 0 : !handled) return;
    const request = await this.requestOf(service);
    if (!request) return;
    const edit = (metadata) => this.kubernetes.patch(service, { metadata: { uid, ...metadata } });
    const setIngress = (ingress) =>
      this.kubernetes.patch(service, { status: { loadBalancer: { ingress } } }, "/status");
    if (!wanted) {
      await deleteServiceLoadBalancer(this.cloud, request);
      return edit({ finalizers: finalizers.filter((each) => each !== FINALIZER) });
    }
    if (!handled) await edit({ finalizers: [...finalizers, FINALIZER] });
    const { id, address } = await createServiceLoadBalancer(this.cloud, request);
    await edit({
      annotations: { [annotation("load-balancer-id")]: id, [annotation("load-balancer-address")]: address },
    });
    await setIngress([{ ip: address }]);
  }
}
