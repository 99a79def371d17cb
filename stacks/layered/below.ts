import * as pulumi from "@pulumi/pulumi";

/** The stack that the `below` setting names, or the example's own. */
export function layerBelow(fallback: string): pulumi.StackReference {
  const name = new pulumi.Config().get("below") ?? `${pulumi.getOrganization()}/${pulumi.getProject()}/${fallback}`;
  return new pulumi.StackReference("below", { name });
}
