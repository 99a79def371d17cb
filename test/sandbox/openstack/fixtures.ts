// Things that are in no stack, made through the APIs.
import { waitFor } from "../processes.js";
import { nodeOf } from "./nodes.js";
import { EXTERNAL_NETWORK, IMAGE } from "./seed.js";

const reaches = (service, collection, id, status) =>
  waitFor(`${id} to be ${status}`, async () => (await service.get(collection, id)).status === status, 300, 500);

/** A floating IP needs the router. */
export async function addNetwork({ neutron }, { name = "existing", cidr = "10.50.0.0/24", router = true } = {}) {
  const { id: networkId } = await neutron.post("networks", { name });
  const { id: subnetId } = await neutron.post("subnets", { name, network_id: networkId, cidr, ip_version: 4 });
  if (!router) return { networkId, subnetId };
  const [external] = await neutron.list("networks", { name: EXTERNAL_NETWORK });
  const { id: routerId } = await neutron.post("routers", { name, external_gateway_info: { network_id: external.id } });
  await neutron.call("PUT", `routers/${routerId}/add_router_interface`, { subnet_id: subnetId });
  return { networkId, subnetId, routerId };
}

/** On the given port, or on one that Nova makes. The result can be one of a load balancer's `nodes`. */
export async function addServer(api, { name, networkId, portId = undefined, fields = {} }) {
  const [image] = await api.glance.list("images", { name: IMAGE });
  const networks = [portId ? { port: portId } : { uuid: networkId }];
  const { id } = await api.nova.post("servers", { name, imageRef: image.id, flavorRef: "1", networks, ...fields });
  await reaches(api.nova, "servers", id, "ACTIVE");
  return nodeOf(api, { id, name });
}

const byCsi = (cluster, metadata) => ({
  description: "Created by OpenStack Cinder CSI driver",
  metadata: { "cinder.csi.openstack.org/cluster": cluster, ...metadata },
});

/** A volume as the Cinder CSI driver makes it. `claim` reads like `shop/data`. */
export async function addVolume(
  { cinder },
  { cluster, claim = "default/data", name = `pvc-${crypto.randomUUID()}`, ...fields },
) {
  const [namespace, claimName] = claim.split("/");
  const origin = {
    "csi.storage.k8s.io/pvc/namespace": namespace,
    "csi.storage.k8s.io/pvc/name": claimName,
    "csi.storage.k8s.io/pv/name": name,
  };
  const volume = await cinder.post("volumes", { name, size: 1, ...byCsi(cluster, origin), ...fields });
  await reaches(cinder, "volumes", volume.id, "available");
  return volume;
}

export async function addSnapshot(
  { cinder },
  { cluster, volumeId, name = `snapshot-${crypto.randomUUID()}`, ...fields },
) {
  const snapshot = await cinder.post("snapshots", {
    name,
    volume_id: volumeId,
    force: true,
    ...byCsi(cluster),
    ...fields,
  });
  await reaches(cinder, "snapshots", snapshot.id, "available");
  return snapshot;
}
