import * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../src/marks/index.js";

/** Gives what further objects in its namespace need. */
export function createWorkload(cluster: Cluster, kubeconfig: pulumi.Output<string>, api: pulumi.Resource) {
  const provider = new kubernetes.Provider("cluster", { kubeconfig }, { parent: cluster, dependsOn: api });
  const options = { parent: cluster, provider };
  const namespace = new kubernetes.core.v1.Namespace("shop", { metadata: { name: "shop" } }, options);
  new kubernetes.core.v1.Service(
    "storefront",
    {
      metadata: {
        name: "storefront",
        namespace: namespace.metadata.name,
        // The stack has no pods, so wait for the load balancer alone.
        annotations: { "pulumi.com/waitFor": "jsonpath={.status.loadBalancer.ingress}" },
      },
      spec: { type: "LoadBalancer", selector: { app: "storefront" }, ports: [{ port: 80, targetPort: 8080 }] },
    },
    options,
  );
  return { namespace: namespace.metadata.name, options };
}
