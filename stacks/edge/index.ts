// A self-managed cluster on OpenStack, shaped like one that Cluster API makes.
import * as pulumi from "@pulumi/pulumi";
import { Cluster, owned } from "../../src/marks/index.js";
import { createApi } from "./api.js";
import { createBastion, createNodes } from "./machines.js";
import { createNetwork } from "./network.js";
import { createSecurityGroups } from "./security-groups.js";
import { createWorkload } from "./workload.js";

export function edge() {
  const config = new pulumi.Config();
  const name = config.get("clusterName") ?? pulumi.getStack();
  const cluster = new Cluster(name, owned());
  const network = createNetwork(cluster, config);
  const groups = createSecurityGroups(cluster, config);
  const inputs = { name, config, network };
  const { controlPlane, worker } = createNodes(cluster, groups, inputs);
  const bastionAddress = groups.bastion && createBastion(cluster, groups.bastion, inputs);
  const api = createApi(cluster, network, controlPlane.address);

  const kubeconfig = config.getSecret("kubeconfig");
  if (kubeconfig) createWorkload(cluster, kubeconfig, [...api.wayIn, controlPlane.server, worker.server]);

  return { networkId: network.networkId, subnetId: network.subnetId, apiAddress: api.address, bastionAddress };
}
