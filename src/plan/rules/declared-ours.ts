import { ownershipOf } from "../../model/marks.js";
import { type Resource, tagsOf } from "../../model/resource.js";
import type { Marks } from "../marks.js";

/** Only a mark on that very resource counts, never one that it inherits. */
export const isDeclaredOurs = (resource: Resource, marks: Marks): boolean =>
  marks.declaredOurs.has(resource) || ownershipOf(tagsOf(resource)) === "owned";
