// Short ways to write the objects that scenarios need. A `path` is `name` or `namespace/name`.
import { STAND_IN } from "./stand-ins.js";

export function manifest(apiVersion, kind, path, { metadata = {}, ...rest } = {}) {
  const [name, namespace] = path.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace, ...metadata }, ...rest };
}

export const namespace = (name) => manifest("v1", "Namespace", name);
export const secret = (path, metadata = {}) =>
  manifest("v1", "Secret", path, { metadata, stringData: { password: "hunter22" } });
export const storageClass = (name, provisioner, reclaimPolicy = "Delete") =>
  manifest("storage.k8s.io/v1", "StorageClass", name, { provisioner, reclaimPolicy });

export const claimSpec = (storageClassName) => ({
  storageClassName,
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: "3Gi" } },
});
export const claim = (path, storageClassName) =>
  manifest("v1", "PersistentVolumeClaim", path, { spec: claimSpec(storageClassName) });

/** Gives a function that writes objects of a new kind. Its `definition` is the CustomResourceDefinition. */
export function customKind(apiVersion, kind, { scope = "Namespaced", categories = [] } = {}) {
  const [group, version] = apiVersion.split("/");
  const plural = `${kind
    .toLowerCase()
    .replace(/(?<![aeo])y$/, "ie")
    .replace(/ss$/, "sse")}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const definition = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.${group}`, {
    metadata: group.endsWith(".k8s.io")
      ? { annotations: { "api-approved.kubernetes.io": "unapproved, a stand-in" } }
      : {},
    spec: {
      group,
      scope,
      names: { kind, plural, categories },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  });
  const write = (path, rest = {}) => manifest(apiVersion, kind, path, rest);
  return Object.assign(write, { definition, settings: { API_VERSION: apiVersion, KIND: kind } });
}

export function podsOf(name, more = {}, env = []) {
  const containers = [{ name: "main", image: "registry.k8s.io/pause:3.10", env }];
  return {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers, ...more } },
  };
}

/** The service account, the binding and the Deployment of a stand-in controller. */
export function controller(path, standIn, settings = {}) {
  const [namespace, name] = path.split("/");
  const env = Object.entries(settings).map(([key, value]) => ({ name: key, value }));
  const metadata = { labels: { [STAND_IN]: standIn }, annotations: { "pulumi.com/skipAwait": "true" } };
  return [
    manifest("v1", "ServiceAccount", path),
    manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", `${namespace}-${name}`, {
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
      subjects: [{ kind: "ServiceAccount", namespace, name }],
    }),
    manifest("apps/v1", "Deployment", path, { metadata, spec: podsOf(name, { serviceAccountName: name }, env) }),
  ];
}
