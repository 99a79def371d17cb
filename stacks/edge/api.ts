import * as openstack from "@pulumi/openstack";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";
import { type Network, createAddress } from "./network.js";

const PORT = 6443;

/** The load balancer in front of the Kubernetes API. */
export function createApi(cluster: Cluster, network: Network, controlPlane: pulumi.Output<string>) {
  const { Listener, LoadBalancer, Member, Pool } = openstack.loadbalancer;
  const options = { parent: cluster };
  const { subnetId } = network;
  const balancer = new LoadBalancer("api", { vipSubnetId: subnetId }, options);
  const listener = new Listener("api", { loadbalancerId: balancer.id, protocol: "TCP", protocolPort: PORT }, options);
  const pool = new Pool("api", { listenerId: listener.id, protocol: "TCP", lbMethod: "ROUND_ROBIN" }, options);
  const member = new Member("api", { poolId: pool.id, address: controlPlane, protocolPort: PORT, subnetId }, options);
  const floatingIp = createAddress("api", balancer.vipPortId, network, cluster);
  return { address: floatingIp.address, wayIn: [member, floatingIp] };
}
