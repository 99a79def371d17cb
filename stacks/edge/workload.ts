import * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";

export function createWorkload(cluster: Cluster, kubeconfig: pulumi.Output<string>, dependsOn: pulumi.Resource[]) {
  const provider = new kubernetes.Provider("cluster", { kubeconfig }, { parent: cluster, dependsOn });
  // The stack has no pods, so wait for the load balancer alone.
  const annotations = { "pulumi.com/waitFor": "jsonpath={.status.loadBalancer.ingress}" };
  new kubernetes.core.v1.Service(
    "gateway",
    {
      metadata: { name: "gateway", namespace: "default", annotations },
      spec: { type: "LoadBalancer", selector: { app: "gateway" }, ports: [{ port: 443 }] },
    },
    { parent: cluster, provider },
  );
}
