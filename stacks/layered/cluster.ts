// The middle layer: a cluster of one node, on the network layer.
import * as aws from "@pulumi/aws";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, owned } from "../../src/marks/index.js";
import { layerBelow } from "./below.js";

export function cluster() {
  const config = new pulumi.Config();
  const network = layerBelow("layered-network");
  const parent = new Cluster(config.get("clusterName") ?? pulumi.getStack(), owned());
  const tags = parent.controllerTags;
  const group = new aws.ec2.SecurityGroup("nodes", { vpcId: network.requireOutput("vpcId"), tags }, { parent });
  const node = new aws.ec2.Instance(
    "node",
    {
      ami: config.require("image"),
      instanceType: config.get("instanceType") ?? "t3.medium",
      subnetId: network.requireOutput("subnetId"),
      vpcSecurityGroupIds: [group.id],
      userData: config.require("nodeBootstrap"),
      tags,
    },
    { parent },
  );
  // A provider under the mark is what tells a teardown which API server is this cluster's.
  const kubeconfig = config.requireSecret("kubeconfig");
  new kubernetes.Provider("cluster", { kubeconfig }, { parent, dependsOn: node });
  return { kubeconfig };
}
