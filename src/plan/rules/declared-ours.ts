import { ownershipOf } from "../../model/marks.js";
import { type Resource, tagsOf } from "../../model/resource.js";

/** Only a mark on that very resource counts, never one that it inherits. */
export const isDeclaredOurs = (resource: Resource): boolean => ownershipOf(tagsOf(resource)) === "owned";
