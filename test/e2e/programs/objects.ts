// Any Kubernetes objects, from manifests. Each depends on its namespace and its definition, and on nothing else.
// `marks` may hold `handshake` terms, `softOwner` (an earlier object's name), another `name` and resource `options`.
import * as pulumi from "@pulumi/pulumi";
import { handshake, softOwned } from "../../../src/marks/index.js";

export default function program({ kubeconfig, objects, releases = {} }) {
  const provider = new pulumi.ProviderResource("kubernetes", "cluster", { kubeconfig });
  const made = new Map();
  const containersOf = ({ kind, metadata }) =>
    [made.get(`Namespace ${metadata.namespace}`), made.get(`defines ${kind}`)].filter(Boolean);
  for (const { marks = {}, ...object } of objects) {
    const { apiVersion, kind, metadata } = object;
    let options = { provider, dependsOn: containersOf(object), ...marks.options };
    if (marks.handshake) options = handshake(marks.handshake, options);
    if (marks.softOwner) options = softOwned(made.get(marks.softOwner), options);
    const type = `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`;
    const name = marks.name ?? [metadata.namespace, metadata.name].filter(Boolean).join("/");
    const resource = new pulumi.CustomResource(type, name, object, options);
    made.set(`${kind} ${name}`, resource).set(`defines ${object.spec?.names?.kind}`, resource);
  }
  // The stand-in plugin takes a chart's objects from its values.
  for (const [name, manifests] of Object.entries(releases))
    new pulumi.CustomResource(
      "kubernetes:helm.sh/v3:Release",
      name,
      { name, namespace: "default", values: { manifests } },
      { provider },
    );
}
