import * as openstack from "@pulumi/openstack";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";

export type SecurityGroups = ReturnType<typeof createSecurityGroups>;
type Group = openstack.networking.SecGroup;

const tcp = (port: number) => ({ protocol: "tcp", portRangeMin: port, portRangeMax: port });

function admit(name: string, group: Group, args: Partial<openstack.networking.SecGroupRuleArgs>) {
  const rule = { securityGroupId: group.id, direction: "ingress", ethertype: "IPv4", ...args };
  new openstack.networking.SecGroupRule(name, rule, { parent: group });
}

export function createSecurityGroups(cluster: Cluster, config: pulumi.Config) {
  const createGroup = (name: string) => new openstack.networking.SecGroup(name, {}, { parent: cluster });
  const controlPlane = createGroup("control-plane");
  const worker = createGroup("worker");
  admit("kubernetes-api", controlPlane, tcp(6443));
  admit("worker-from-control-plane", worker, { remoteGroupId: controlPlane.id });
  if (config.getBoolean("bastion") === false) return { controlPlane, worker };

  const bastion = createGroup("bastion");
  admit("ssh", bastion, { ...tcp(22), remoteIpPrefix: config.get("adminRange") ?? "192.0.2.0/24" });
  admit("control-plane-from-bastion", controlPlane, { ...tcp(22), remoteGroupId: bastion.id });
  admit("worker-from-bastion", worker, { ...tcp(22), remoteGroupId: bastion.id });
  return { controlPlane, worker, bastion };
}
