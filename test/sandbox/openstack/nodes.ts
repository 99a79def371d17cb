// A server as the cloud controller sees it, and the route that the controller adds for its pods.

export async function nodeOf({ neutron }, { id, name }) {
  const [port] = await neutron.list("ports", { device_id: id });
  const [{ ip_address: address, subnet_id: subnetId }] = port.fixed_ips;
  return { id, name, address, subnetId, portId: port.id, networkId: port.network_id };
}

export const podRangeOf = ({ address }) => `10.244.${address.split(".").pop()}.0/24`;

/** Like the real ones, the route bears no mark. */
export async function addNodeRoute({ neutron }, node) {
  const query = { network_id: node.networkId, device_owner: "network:router_interface" };
  const [leg] = await neutron.list("ports", query);
  if (!leg) return;
  const routes = [{ destination: podRangeOf(node), nexthop: node.address }];
  await neutron.call("PUT", `routers/${leg.device_id}/add_extraroutes`, { router: { routes } });
  await neutron.put("ports", node.portId, { allowed_address_pairs: [{ ip_address: podRangeOf(node) }] });
}
