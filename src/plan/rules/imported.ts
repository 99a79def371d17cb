import { isDeclaredOurs } from "./declared-ours.js";
import type { Rule } from "./rule.js";

const message = "the stack adopted it and did not create it";

export const importedRule: Rule = () => (resource) =>
  resource.imported && !isDeclaredOurs(resource)
    ? { action: "keep", reason: { code: "imported", message } }
    : undefined;
