import { REASON_KEY, ownershipOf } from "../../model/marks.js";
import { type Resource, tagsOf } from "../../model/resource.js";
import { label } from "../../model/words.js";
import type { Rule } from "./rule.js";

function ownProtection(resource: Resource): string | undefined {
  // The tags of something that is only read are its owner's marks, not this stack's.
  const tags = resource.external ? {} : tagsOf(resource);
  const [ownership, reason] = [ownershipOf(tags), tags[REASON_KEY]];
  if (ownership === "protected") return reason ? `marked protected: ${reason}` : "marked protected";
  if (!resource.protect) return undefined;
  return ownership === "external" && reason ? `protected, and managed by ${reason}` : "protected in the state";
}

export const protectedRule: Rule = ({ state }) => {
  const coveredBy = new Map<Resource, Resource>();
  for (const component of state.resources.filter(({ custom, protect }) => !custom && protect)) {
    for (const member of state.families([component])) if (!coveredBy.has(member)) coveredBy.set(member, component);
  }
  return (resource) => {
    const message = ownProtection(resource);
    if (message) return { action: "keep", reason: { code: "protected", message } };
    const component = coveredBy.get(resource);
    if (!component) return undefined;
    return {
      action: "keep",
      reason: { code: "protected", message: `in the protected ${label(component)}`, by: component.id },
    };
  };
};
