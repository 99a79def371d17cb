import * as openstack from "@pulumi/openstack";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";

export type Network = ReturnType<typeof createNetwork>;

/** The cluster's own network, or the existing one that `subnetId` is on. */
export function createNetwork(cluster: Cluster, config: pulumi.Config) {
  const { Network, Router, RouterInterface, Subnet, getNetworkOutput } = openstack.networking;
  const external = Network.get("external", getNetworkOutput({ name: config.get("externalNetwork") ?? "public" }).id);

  const existing = config.get("subnetId");
  if (existing) {
    const subnet = Subnet.get("subnet", existing);
    return { external, networkId: Network.get("network", subnet.networkId).id, subnetId: subnet.id, wayOut: [] };
  }

  const options = { parent: cluster };
  const network = new Network("network", {}, options);
  const subnet = new Subnet("subnet", { networkId: network.id, cidr: "10.6.0.0/24" }, options);
  const router = new Router("router", { externalNetworkId: external.id }, options);
  const wayOut = new RouterInterface("router", { routerId: router.id, subnetId: subnet.id }, options);
  return { external, networkId: network.id, subnetId: subnet.id, wayOut: [wayOut] };
}

export function createAddress(name: string, portId: pulumi.Input<string>, network: Network, parent: pulumi.Resource) {
  const args = { pool: network.external.name, portId };
  return new openstack.networking.FloatingIp(name, args, { parent, dependsOn: network.wayOut });
}
