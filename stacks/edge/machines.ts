import * as openstack from "@pulumi/openstack";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";
import { type Network, createAddress } from "./network.js";
import type { SecurityGroups } from "./security-groups.js";

type Group = openstack.networking.SecGroup;

interface MachineInputs {
  /** The cluster's. */
  name: string;
  config: pulumi.Config;
  network: Network;
}

function createMachine(cluster: Cluster, role: string, group: Group, inputs: MachineInputs, userData?: string) {
  const { name, config, network } = inputs;
  const port = new openstack.networking.Port(
    role,
    { networkId: network.networkId, fixedIps: [{ subnetId: network.subnetId }], securityGroupIds: [group.id] },
    // The cloud controller adds groups and address pairs of its own.
    { parent: cluster, ignoreChanges: ["securityGroupIds", "allowedAddressPairs"] },
  );
  const server = new openstack.compute.Instance(
    role,
    {
      imageName: config.require("image"),
      flavorName: config.require("flavor"),
      keyPair: config.get("keyName"),
      networks: [{ port: port.id }],
      metadata: { cluster: name },
      userData,
    },
    { parent: cluster, dependsOn: network.wayOut },
  );
  return { server, port, address: port.allFixedIps.apply((addresses) => addresses[0]!) };
}

export function createNodes(cluster: Cluster, groups: SecurityGroups, inputs: MachineInputs) {
  const bootstrap = inputs.config.get("nodeBootstrap");
  return {
    controlPlane: createMachine(cluster, "control-plane", groups.controlPlane, inputs, bootstrap),
    worker: createMachine(cluster, "worker", groups.worker, inputs, bootstrap),
  };
}

/** Gives its public address. */
export function createBastion(cluster: Cluster, group: Group, inputs: MachineInputs) {
  const { port } = createMachine(cluster, "bastion", group, inputs);
  return createAddress("bastion", port.id, inputs.network, cluster).address;
}
