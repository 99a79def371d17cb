// Stand-in for the Octavia ingress controller. It sets no finalizer, so an Ingress is gone before its load balancer.
import { createServiceLoadBalancer, settled } from "./service-load-balancer.js";

const annotation = ({ metadata }, name) => metadata.annotations?.[`octavia.ingress.kubernetes.io/${name}`];
const isOurs = ({ metadata }) => metadata.annotations?.["kubernetes.io/ingress.class"] === "openstack";

export class IngressController {
  /** Each Ingress as it was last seen, and its load balancer, by UID. */
  private served = new Map();

  constructor(
    private kubernetes,
    private cloud,
  ) {}

  async pass(node) {
    const live = (await this.kubernetes.list("networking.k8s.io/v1", "Ingress")).filter(isOurs);
    for (const ingress of live) {
      const { uid } = ingress.metadata;
      this.served.set(uid, { ingress, balancer: this.served.get(uid)?.balancer ?? (await this.create(ingress, node)) });
    }
    for (const [uid, { ingress, balancer }] of this.served) {
      if (live.some(({ metadata }) => metadata.uid === uid)) continue;
      await this.delete(ingress, balancer);
      this.served.delete(uid);
    }
  }

  private async create(ingress, { cluster, subnetId }) {
    const { namespace, name, resourceVersion } = ingress.metadata;
    const description = `Kubernetes Ingress ${name} in namespace ${namespace} from cluster ${cluster}, version: ${resourceVersion}`;
    const balancer = await createServiceLoadBalancer(this.cloud, {
      ...{ cluster, subnetId, service: `${namespace}/${name}`, floatingIp: annotation(ingress, "floatingip") },
      fields: { name: `kube_ingress_${cluster}_${namespace}_${name}`, description, tags: [] },
    });
    await this.kubernetes.patch(
      ingress,
      { status: { loadBalancer: { ingress: [{ ip: balancer.address }] } } },
      "/status",
    );
    return balancer;
  }

  /** Unless it is told not to, it deletes any address on the load balancer, a user's own too. */
  private async delete(ingress, { id, floatingIp }) {
    const keeps = ["1", "t", "true"].includes(annotation(ingress, "keep-floatingip")?.toLowerCase());
    if (floatingIp && !keeps) await this.cloud.neutron.delete("floatingips", floatingIp.id);
    await this.cloud.octavia.delete("loadbalancers", id, { cascade: true });
    await settled(this.cloud, id);
  }
}
