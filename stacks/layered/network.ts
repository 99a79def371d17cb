// The lowest layer: a network that any number of clusters can be on.
import * as aws from "@pulumi/aws";
import { owned } from "../../src/marks/index.js";

export function network() {
  const vpc = new aws.ec2.Vpc("vpc", { cidrBlock: "10.20.0.0/16" }, owned());
  const subnet = new aws.ec2.Subnet("nodes", { vpcId: vpc.id, cidrBlock: "10.20.0.0/24" }, owned());
  return { vpcId: vpc.id, subnetId: subnet.id };
}
