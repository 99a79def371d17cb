// The project's entry point. A stack runs the program of its own name, or the one that the `program` setting names.
import * as pulumi from "@pulumi/pulumi";
import { dev } from "./dev/index.js";
import { edge } from "./edge/index.js";
import { eks } from "./eks/index.js";
import { shared } from "./shared.js";

const PROGRAMS = new Map<string, () => Record<string, unknown>>([
  ["shared", shared],
  ["dev", dev],
  ["edge", edge],
  ["eks", eks],
]);

export default function main(): Record<string, unknown> {
  const name = new pulumi.Config().get("program") ?? pulumi.getStack();
  const program = PROGRAMS.get(name);
  if (program) return program();
  throw new pulumi.RunError(
    `No program is named "${name}". Set \`program\` to one of: ${[...PROGRAMS.keys()].join(", ")}.`,
  );
}
