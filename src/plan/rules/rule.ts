import type { Verdict } from "../../model/plan.js";
import type { Resource } from "../../model/resource.js";
import type { Context } from "../context.js";

/** Gives a verdict for a resource that must not be deleted on its own account, and nothing for any other. */
export type Rule = (context: Context) => (resource: Resource) => Verdict | undefined;
