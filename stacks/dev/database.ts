// An operator with a finalized resource, its claim and its soft-owned secrets. The sandbox stands in for the operator,
// which makes a second such secret itself.
import * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { handshake, owned, softOwned } from "../../src/marks/index.js";

const [GROUP, KIND] = ["example.com", "Database"];
const UNINSTALL = `${GROUP}/uninstall`;

function createOperator(namespace: pulumi.Input<string>, options: pulumi.CustomResourceOptions) {
  const schema = { openAPIV3Schema: { type: "object", x_kubernetes_preserve_unknown_fields: true } };
  const definition = new kubernetes.apiextensions.v1.CustomResourceDefinition(
    "databases",
    {
      metadata: { name: `databases.${GROUP}` },
      spec: {
        group: GROUP,
        scope: "Namespaced",
        names: { kind: KIND, plural: "databases" },
        versions: [{ name: "v1", served: true, storage: true, schema }],
      },
    },
    options,
  );
  const metadata = { name: "database-operator", namespace };
  const account = new kubernetes.core.v1.ServiceAccount("operator", { metadata }, options);
  const rules = [
    { apiGroups: [GROUP, ""], resources: ["databases", "secrets"], verbs: ["get", "list", "create", "patch"] },
  ];
  const role = new kubernetes.rbac.v1.Role("operator", { metadata, rules }, options);
  const binding = new kubernetes.rbac.v1.RoleBinding(
    "operator",
    {
      metadata,
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: role.metadata.name },
      subjects: [{ kind: "ServiceAccount", name: account.metadata.name, namespace }],
    },
    options,
  );
  const settings = {
    API_VERSION: `${GROUP}/v1`,
    KIND,
    FINALIZER: `${GROUP}/backup`,
    UNINSTALL,
    WATCH_NAMESPACE: namespace,
    SECRET: "certs-public",
  };
  const env = Object.entries(settings).map(([name, value]) => ({ name, value }));
  const labels = { app: metadata.name };
  return new kubernetes.apps.v1.Deployment(
    "operator",
    {
      metadata: {
        ...metadata,
        labels: { "example.com/stand-in": "operator" },
        annotations: { "pulumi.com/skipAwait": "true" },
      },
      spec: {
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            serviceAccountName: account.metadata.name,
            containers: [{ name: "operator", image: "registry.k8s.io/pause:3.10", env }],
          },
        },
      },
    },
    handshake(
      { annotation: UNINSTALL, waitFor: [`${GROUP}/${KIND}`] },
      { ...options, dependsOn: [definition, binding] },
    ),
  );
}

export function createDatabase(namespace: pulumi.Input<string>, options: pulumi.CustomResourceOptions): void {
  const operator = createOperator(namespace, options);
  const claim = new kubernetes.core.v1.PersistentVolumeClaim(
    "orders",
    {
      metadata: { name: "orders", namespace, annotations: { "pulumi.com/skipAwait": "true" } },
      spec: { storageClassName: "gp3", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "20Gi" } } },
    },
    // The claim goes with the stack. Its disk stays.
    owned(options),
  );
  const database = new kubernetes.apiextensions.CustomResource(
    "orders",
    {
      apiVersion: `${GROUP}/v1`,
      kind: KIND,
      metadata: { name: "orders", namespace },
      spec: { claimName: claim.metadata.name },
    },
    { ...options, dependsOn: operator },
  );
  new kubernetes.core.v1.Secret(
    "orders-address",
    { metadata: { name: "orders-address", namespace }, stringData: { host: "orders.shop" } },
    softOwned(database, options),
  );
}
