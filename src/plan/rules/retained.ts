import { reachable } from "../../model/graph.js";
import { type Resource, isBookkeeping } from "../../model/resource.js";
import type { Rule } from "./rule.js";

const isDeletable = (resource: Resource) => !isBookkeeping(resource) && !resource.external && !resource.retained;

export const retainedRule: Rule =
  ({ needs, pieces }) =>
  (resource) => {
    if (!resource.retained || !resource.custom) return undefined;
    const held = reachable([resource], (each) => [
      ...needs(each).map(({ to }) => to),
      ...pieces(each).flatMap(({ piece, wholes }) => (wholes.includes(each) ? [piece] : [])),
    ]);
    // Out of the state, it could not keep a second run from deleting what it needs.
    return [...held].some(isDeletable)
      ? { action: "keep", reason: { code: "retained", message: "it has retainOnDelete, and holds what it needs" } }
      : { action: "release", reason: { code: "retained", message: "it has retainOnDelete" } };
  };
