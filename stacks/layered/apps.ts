// The top layer: a workload in the cluster layer.
import * as kubernetes from "@pulumi/kubernetes";
import { owned } from "../../src/marks/index.js";
import { layerBelow } from "./below.js";

export function apps() {
  const provider = new kubernetes.Provider("cluster", {
    kubeconfig: layerBelow("layered-cluster").requireOutput("kubeconfig"),
  });
  // The stack has no pods, so wait for the load balancer alone.
  const annotations = { "pulumi.com/waitFor": "jsonpath={.status.loadBalancer.ingress}" };
  new kubernetes.core.v1.Service(
    "blog",
    {
      metadata: { name: "blog", namespace: "default", annotations },
      spec: { type: "LoadBalancer", selector: { app: "blog" }, ports: [{ port: 80 }] },
    },
    owned({ provider }),
  );
  return {};
}
