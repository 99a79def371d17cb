import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";
import type { Network } from "./network.js";
import type { SecurityGroups } from "./security-groups.js";

interface MachineInputs {
  config: pulumi.Config;
  network: Network;
  groups: SecurityGroups;
  profile: aws.iam.InstanceProfile;
}

export function createMachines(cluster: Cluster, { config, network, groups, profile }: MachineInputs) {
  const options = { parent: cluster, dependsOn: network.wayOut };
  const common = {
    ami: config.require("image"),
    instanceType: config.get("instanceType") ?? "t3.medium",
    keyName: config.get("keyName"),
    associatePublicIpAddress: true,
  };
  const bastion =
    groups.bastion &&
    new aws.ec2.Instance(
      "bastion",
      { ...common, subnetId: network.subnets[0].id, vpcSecurityGroupIds: [groups.bastion.id] },
      options,
    );
  const nodes = network.subnets.map(
    (subnet, index) =>
      new aws.ec2.Instance(
        `node-${index}`,
        {
          ...common,
          subnetId: subnet.id,
          vpcSecurityGroupIds: [groups.nodes.id],
          iamInstanceProfile: profile.name,
          userData: config.require("nodeBootstrap"),
          tags: cluster.controllerTags,
        },
        options,
      ),
  );
  return { bastion, nodes };
}
