// ConfigMaps with any Pulumi names. `maps` gives each one's object name and resource options.
import * as kubernetes from "@pulumi/kubernetes";

export default function program({ maps, kubeconfig, namespace }) {
  const provider = kubeconfig && new kubernetes.Provider("cluster", { kubeconfig });
  if (namespace) new kubernetes.core.v1.Namespace(namespace, { metadata: { name: namespace } }, { provider });
  const made = {};
  for (const [name, { object = name, after, ...options }] of Object.entries(maps)) {
    const metadata = { name: object, namespace: "default" };
    made[name] = new kubernetes.core.v1.ConfigMap(name, { metadata }, { provider, dependsOn: made[after], ...options });
  }
}
