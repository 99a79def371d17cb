// What cloud-provider-openstack makes for a LoadBalancer Service, and how it takes that away again.
import { randomUUID } from "node:crypto";
import { waitFor } from "../processes.js";
import { EXTERNAL_NETWORK } from "./seed.js";

const PREFIX = "kube_service_";
const ADDRESS_DESCRIPTION = "Floating IP for Kubernetes external service";
const MAX_SHARED = 2;

const cut = (name) => name.slice(0, 255);
/** `service` reads like `shop/storefront`. */
export const loadBalancerName = (cluster, service) => cut(`${PREFIX}${cluster}_${service.replace("/", "_")}`);
const groupName = (uid, service) => cut(`lb-sg-${uid}-${service.replace("/", "-")}`);

/** Resolves to the load balancer once it is not pending, or to null once it is gone. */
export async function settled({ octavia }, id) {
  let found;
  const isSettled = async () =>
    !(found = await octavia.get("loadbalancers", id))?.provisioning_status.startsWith("PENDING");
  await waitFor(`load balancer ${id} to settle`, isSettled, 600, 2000);
  return found;
}

export async function createFloatingIp({ neutron }, fields = {}) {
  const [external] = await neutron.list("networks", { name: EXTERNAL_NETWORK });
  return neutron.post("floatingips", { floating_network_id: external.id, ...fields });
}

const listenersOf = (name, { ports = [], nodes = [], subnetId }) =>
  ports.map(({ port, nodePort = 30_000 }, index) => ({
    name: cut(`listener_${index}_${name}`),
    protocol: "TCP",
    protocol_port: port,
    tags: [name],
    default_pool: {
      name: cut(`pool_${index}_${name}`),
      protocol: "TCP",
      lb_algorithm: "ROUND_ROBIN",
      members: nodes.map(({ name, address }) => ({ name, address, protocol_port: nodePort, subnet_id: subnetId })),
    },
  }));

async function join(api, name, wanted) {
  const { id, tags } = await settled(api, wanted.loadBalancerId);
  if (tags.includes(name)) return id;
  if (tags.filter((tag) => tag.startsWith(PREFIX)).length >= MAX_SHARED) throw new Error(`${id} is shared enough`);
  for (const { default_pool, ...listener } of listenersOf(name, wanted)) {
    const { members, ...pool } = default_pool;
    const { id: listener_id } = await api.octavia.post("listeners", { ...listener, loadbalancer_id: id });
    await settled(api, id);
    const { id: poolId } = await api.octavia.post("pools", { ...pool, listener_id });
    await settled(api, id);
    if (members.length > 0) await api.octavia.call("PUT", `pools/${poolId}/members`, { members });
    await settled(api, id);
  }
  await api.octavia.put("loadbalancers", id, { tags: [...tags, name] });
  return id;
}

/** An address that exists is attached as it is. Any other is made, with the controller's description. */
async function attachAddress(api, port_id, { cluster, service, floatingIp }) {
  const [attached] = await api.neutron.list("floatingips", { port_id });
  if (attached) return attached;
  const named = typeof floatingIp === "string" && { floating_ip_address: floatingIp };
  const [given] = named ? await api.neutron.list("floatingips", named) : [];
  if (given) return api.neutron.put("floatingips", given.id, { port_id });
  const description = `${ADDRESS_DESCRIPTION} ${service} from cluster ${cluster}`;
  return createFloatingIp(api, { port_id, description, ...named });
}

async function bindGroup({ neutron }, { cluster, service, uid = randomUUID(), ports = [], nodes = [], subnetId }) {
  const name = groupName(uid, service);
  let [group] = await neutron.list("security-groups", { name });
  if (!group) {
    const description = `Security Group for ${service} Service LoadBalancer in cluster ${cluster}`;
    group = await neutron.post("security-groups", { name, description });
    for (const { nodePort = 30_000 } of ports) {
      const range = { protocol: "tcp", port_range_min: nodePort, port_range_max: nodePort };
      const from = { direction: "ingress", remote_ip_prefix: (await neutron.get("subnets", subnetId)).cidr };
      await neutron.post("security-group-rules", { security_group_id: group.id, ...from, ...range });
    }
  }
  for (const { portId } of nodes.filter((node) => node.portId)) {
    const { security_groups } = await neutron.get("ports", portId);
    await neutron.put("ports", portId, { security_groups: [...new Set([...security_groups, group.id])] });
  }
  return group;
}

/**
 * `wanted` needs `cluster`, `service` and `subnetId`, which give a bare load balancer. It may also hold:
 * - `ports`: `[{ port, nodePort? }]`, for listeners and pools, and `nodes`: `[{ name?, address, portId? }]`, for members
 * - `floatingIp`: true, or the address in `spec.loadBalancerIP`
 * - `group`: true for an `lb-sg-` group on the nodes' ports, named after `uid`
 * - `loadBalancerId`: join that one, and make none
 * - `fields`: laid over the request to Octavia, for another name, description or tags
 * - `wait`: false to resolve while it is still pending
 */
export async function createServiceLoadBalancer(api, wanted) {
  const { cluster, service, subnetId, wait = true } = wanted;
  const name = loadBalancerName(cluster, service);
  const description = `Kubernetes external service ${service} from cluster ${cluster}`;
  const fields = { name, description, tags: [name], vip_subnet_id: subnetId, listeners: listenersOf(name, wanted) };
  const id = wanted.loadBalancerId
    ? await join(api, name, wanted)
    : (await api.octavia.post("loadbalancers", { ...fields, ...wanted.fields })).id;
  const loadBalancer = wait ? await settled(api, id) : await api.octavia.get("loadbalancers", id);
  const floatingIp = wanted.floatingIp ? await attachAddress(api, loadBalancer.vip_port_id, wanted) : undefined;
  const group = wanted.group ? await bindGroup(api, wanted) : undefined;
  return { ...loadBalancer, floatingIp, group, address: floatingIp?.floating_ip_address ?? loadBalancer.vip_address };
}

async function leave(api, { id, tags }, name) {
  for (const listener of await api.octavia.list("listeners", { load_balancer_id: id })) {
    if (!listener.tags.includes(name)) continue;
    if (listener.default_pool_id) await api.octavia.delete("pools", listener.default_pool_id);
    await settled(api, id);
    await api.octavia.delete("listeners", listener.id);
    await settled(api, id);
  }
  const rest = tags.filter((tag) => tag !== name);
  await api.octavia.put("loadbalancers", id, { tags: rest.length > 0 ? rest : [""] });
}

export async function deleteServiceLoadBalancer(api, { cluster, service, uid, loadBalancerId, keepFloatingIp }) {
  const { neutron, octavia } = api;
  const name = loadBalancerName(cluster, service);
  const found = loadBalancerId && (await octavia.get("loadbalancers", loadBalancerId));
  // The real controller stops here too, and so leaks the address and the group.
  if (!found) return;
  if (found.provisioning_status.startsWith("PENDING")) throw new Error(`${found.id} is ${found.provisioning_status}`);

  const isShared = found.tags.some((tag) => tag.startsWith(PREFIX) && tag !== name);
  if (found.name.startsWith(PREFIX) && !isShared) {
    const [address] = keepFloatingIp ? [] : await neutron.list("floatingips", { port_id: found.vip_port_id });
    if (address?.description.includes(ADDRESS_DESCRIPTION)) await neutron.delete("floatingips", address.id);
    await octavia.delete("loadbalancers", found.id, { cascade: true });
  } else {
    await leave(api, found, name);
  }
  await settled(api, found.id);

  for (const group of await neutron.list("security-groups", { name: groupName(uid, service) })) {
    for (const port of await neutron.list("ports", { security_groups: group.id })) {
      await neutron.put("ports", port.id, { security_groups: port.security_groups.filter((id) => id !== group.id) });
    }
    await neutron.delete("security-groups", group.id);
  }
}
