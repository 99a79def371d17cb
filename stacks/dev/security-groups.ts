import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";

export type SecurityGroups = ReturnType<typeof createSecurityGroups>;

const tcp = (port: number) => ({ protocol: "tcp", fromPort: port, toPort: port });
const EVERYTHING = { protocol: "-1", fromPort: 0, toPort: 0 };

export function createSecurityGroups(
  cluster: Cluster,
  vpc: aws.ec2.Vpc,
  adminRanges: pulumi.Output<string[]>,
  hasBastion: boolean,
) {
  const options = { parent: cluster };
  const createGroup = (name: string, args: aws.ec2.SecurityGroupArgs) =>
    new aws.ec2.SecurityGroup(
      name,
      { vpcId: vpc.id, egress: [{ ...EVERYTHING, cidrBlocks: ["0.0.0.0/0"] }], ...args },
      options,
    );
  const bastion = hasBastion
    ? createGroup("bastion", { ingress: [{ ...tcp(22), cidrBlocks: adminRanges }] })
    : undefined;
  const api = createGroup("api", { ingress: [{ ...tcp(6443), cidrBlocks: adminRanges }] });

  // The cloud controller adds rules of its own to this group, so ours stand apart from it.
  const nodes = createGroup("nodes", { tags: cluster.controllerTags });
  const admit = (name: string, source: aws.ec2.SecurityGroup, ports: typeof EVERYTHING) =>
    new aws.ec2.SecurityGroupRule(
      `nodes-from-${name}`,
      { type: "ingress", securityGroupId: nodes.id, sourceSecurityGroupId: source.id, ...ports },
      options,
    );
  if (bastion) admit("bastion", bastion, tcp(22));
  admit("api", api, tcp(6443));
  admit("nodes", nodes, EVERYTHING);

  return { bastion, api, nodes };
}
