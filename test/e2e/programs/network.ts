// A small cluster with no marks: a group and perhaps a machine, on a network of its own or on a borrowed one.
import * as aws from "@pulumi/aws";

export default function program({ borrowed, machine, image, keptAddress, tags, revokeRulesOnDelete }) {
  const vpcId = borrowed?.vpcId ?? new aws.ec2.Vpc("vpc", { cidrBlock: "10.60.0.0/16" }).id;
  const subnetId = borrowed?.subnets[0] ?? new aws.ec2.Subnet("subnet", { vpcId, cidrBlock: "10.60.0.0/24" }).id;
  const group = new aws.ec2.SecurityGroup("nodes", { vpcId, tags, revokeRulesOnDelete });
  if (keptAddress) new aws.ec2.Eip("address", { domain: "vpc" }, { protect: true });
  const node =
    machine &&
    new aws.ec2.Instance("node", {
      ami: image,
      instanceType: "t3.micro",
      subnetId,
      vpcSecurityGroupIds: [group.id],
      ...machine,
    });
  return { vpcId, subnetId, groupId: group.id, nodeId: node?.id };
}
