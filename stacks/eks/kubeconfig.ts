import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

/** It holds no secret: the AWS CLI makes a token for whoever runs it. */
export function kubeconfigFor({
  name,
  region,
  endpoint,
  certificateAuthority,
}: aws.eks.Cluster): pulumi.Output<string> {
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "aws",
    args: ["eks", "get-token", "--cluster-name", name, "--region", region, "--output", "json"],
  };
  return pulumi.jsonStringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "eks",
    clusters: [{ name: "eks", cluster: { server: endpoint, "certificate-authority-data": certificateAuthority.data } }],
    users: [{ name: "eks", user: { exec } }],
    contexts: [{ name: "eks", context: { cluster: "eks", user: "eks" } }],
  });
}
