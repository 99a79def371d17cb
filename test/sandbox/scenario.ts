// What a cluster has gathered by the time someone deletes it, and what stands next to it.
import { createServiceLoadBalancer } from "./aws/service-load-balancer.js";
import { REGION } from "./environment.js";
import { controller, storageClass } from "./kubernetes/manifests.js";
import { waitFor } from "./processes.js";

/** A LoadBalancer Service that is in no stack. Resolves once it has its load balancer. */
export async function addService(api, namespace, name, labels = {}) {
  await api.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  const spec = { type: "LoadBalancer", ports: [{ port: 80 }] };
  const service = await api.apply({ apiVersion: "v1", kind: "Service", metadata: { namespace, name, labels }, spec });
  await waitFor(`a load balancer for ${name}`, async () => (await api.get(service)).status.loadBalancer.ingress);
  return service;
}

export async function addNetwork({ ec2 }) {
  const { Vpc } = await ec2.createVpc({ CidrBlock: "10.50.0.0/16" });
  const { Subnet } = await ec2.createSubnet({
    VpcId: Vpc.VpcId,
    CidrBlock: "10.50.0.0/24",
    AvailabilityZone: `${REGION}a`,
  });
  return { vpcId: Vpc.VpcId, subnets: [Subnet.SubnetId] };
}

/** Two look-alikes on a network of their own: a cluster with the very same name, and one whose name starts with it. */
export const NEIGHBOURS = { "neighbour-same-name": "dev", "neighbour-dev-eu": "dev-eu" };

export async function addNeighbours(aws) {
  const { LoadBalancerDescriptions = [] } = await aws.elb.describeLoadBalancers({});
  if (LoadBalancerDescriptions.some(({ LoadBalancerName }) => LoadBalancerName in NEIGHBOURS)) return;
  const network = await addNetwork(aws);
  for (const [name, cluster] of Object.entries(NEIGHBOURS)) {
    await createServiceLoadBalancer(aws, { name, cluster, service: "ingress/nginx", ...network });
  }
}

/** Installs the disk driver. Resolves to the disk of dev's claim, once its operator has done its part too. */
async function addStorage(api) {
  for (const object of [storageClass("gp3", "ebs.csi.aws.com"), ...controller("kube-system/ebs-csi", "provisioner")])
    await api.apply(object);
  await waitFor(
    "the operator",
    async () => (await api.list("example.com/v1", "Database", "shop"))[0]?.metadata.finalizers,
  );
  const isBound = ({ spec, status }) => status.phase === "Bound" && spec.claimRef.name === "orders";
  const volume = await waitFor("a disk", async () => (await api.list("v1", "PersistentVolume")).find(isBound));
  return volume.spec.csi.volumeHandle;
}

/** Gives the id of the disk. */
export async function addClutter({ api, aws }) {
  const services = [addService(api, "ingress", "nginx"), addService(api, "shop", "checkout")];
  return (await Promise.all([addStorage(api), ...services, addNeighbours(aws)]))[0];
}
