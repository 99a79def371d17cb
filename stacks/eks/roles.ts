import * as aws from "@pulumi/aws";
import type { Cluster } from "../../src/marks/index.js";

export function createRoles(cluster: Cluster) {
  const options = { parent: cluster };
  function createRole(name: string, Service: string, policies: string[]) {
    const role = new aws.iam.Role(
      name,
      { assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service }) },
      options,
    );
    const grant = (policy: string) =>
      new aws.iam.RolePolicyAttachment(
        policy,
        { role: role.name, policyArn: `arn:aws:iam::aws:policy/${policy}` },
        options,
      );
    return { arn: role.arn, grants: policies.map(grant) };
  }
  return {
    controlPlane: createRole("control-plane", "eks.amazonaws.com", ["AmazonEKSClusterPolicy"]),
    nodes: createRole("nodes", "ec2.amazonaws.com", [
      "AmazonEKSWorkerNodePolicy",
      "AmazonEKS_CNI_Policy",
      "AmazonEC2ContainerRegistryReadOnly",
    ]),
  };
}
