import type { Choices } from "../../model/choices.js";
import type { Verdict } from "../../model/plan.js";
import type { Resource } from "../../model/resource.js";
import type { Needs } from "../needs.js";
import type { Pieces } from "../pieces.js";
import type { State } from "../state.js";

export interface RuleContext {
  readonly state: State;
  readonly needs: Needs;
  readonly pieces: Pieces;
  readonly choices: Choices;
}

/** Gives a verdict for a resource that must not be deleted on its own account, and nothing for any other. */
export type Rule = (context: RuleContext) => (resource: Resource) => Verdict | undefined;
