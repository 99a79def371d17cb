// A self-managed cluster on AWS that uses the `shared` stack.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, owned, protect } from "../../src/marks/index.js";
import { createDatabase } from "./database.js";
import { createMachines } from "./machines.js";
import { createNetwork } from "./network.js";
import { createSecurityGroups } from "./security-groups.js";
import { createWorkload } from "./workload.js";

export function dev() {
  const config = new pulumi.Config();
  const sharedStack = config.get("sharedStack") ?? `${pulumi.getOrganization()}/${pulumi.getProject()}/shared`;
  const shared = new pulumi.StackReference("shared", { name: sharedStack });
  const profile = aws.iam.InstanceProfile.get("nodes", shared.requireOutput("nodeProfile"));
  const admins = aws.ec2.SecurityGroup.get("admins", shared.requireOutput("adminGroupId"));
  // A group cannot be used outside its VPC, so the cluster admits the ranges that the shared group admits.
  const adminRanges = admins.ingress.apply((rules) => rules.flatMap((rule) => rule.cidrBlocks ?? []));

  const cluster = new Cluster(config.get("clusterName") ?? pulumi.getStack(), owned());
  const network = createNetwork(cluster);
  const groups = createSecurityGroups(cluster, network.vpc, adminRanges, config.getBoolean("bastion") ?? true);
  const { nodes, bastion } = createMachines(cluster, { config, network, groups, profile });

  // It stays when the bastion is turned off, so that the next one has the same address.
  const address = new aws.ec2.Eip(
    "bastion",
    { domain: "vpc" },
    protect("partners allow this address", { parent: cluster }),
  );
  if (bastion)
    new aws.ec2.EipAssociation("bastion", { allocationId: address.id, instanceId: bastion.id }, { parent: cluster });

  const api = new aws.elb.LoadBalancer(
    "api",
    {
      subnets: network.subnets.map((subnet) => subnet.id),
      securityGroups: [groups.api.id],
      instances: nodes.map((node) => node.id),
      listeners: [{ lbProtocol: "tcp", lbPort: 6443, instanceProtocol: "tcp", instancePort: 6443 }],
      healthCheck: { target: "TCP:6443", interval: 10, timeout: 5, healthyThreshold: 2, unhealthyThreshold: 2 },
    },
    { parent: cluster },
  );
  const { namespace, options } = createWorkload(cluster, config.requireSecret("kubeconfig"), api);
  createDatabase(namespace, options);

  return { vpcId: network.vpc.id, apiHost: api.dnsName, bastionAddress: address.publicIp };
}
