// The project's entry point. A stack runs the program of its own name, or the one that the `program` setting names.
import * as pulumi from "@pulumi/pulumi";

/** A provider's SDK takes long to load, so a stack loads only its own program. */
const PROGRAMS = new Map<string, () => Promise<Record<string, unknown>>>([
  ["shared", async () => (await import("./shared.js")).shared()],
  ["dev", async () => (await import("./dev/index.js")).dev()],
  ["edge", async () => (await import("./edge/index.js")).edge()],
  ["eks", async () => (await import("./eks/index.js")).eks()],
  ["layered-network", async () => (await import("./layered/network.js")).network()],
  ["layered-cluster", async () => (await import("./layered/cluster.js")).cluster()],
  ["layered-apps", async () => (await import("./layered/apps.js")).apps()],
]);

export default async function main(): Promise<Record<string, unknown>> {
  const name = new pulumi.Config().get("program") ?? pulumi.getStack();
  const program = PROGRAMS.get(name);
  if (program) return program();
  throw new pulumi.RunError(
    `No program is named "${name}". Set \`program\` to one of: ${[...PROGRAMS.keys()].join(", ")}.`,
  );
}
