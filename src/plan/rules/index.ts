import { dataRule } from "./data.js";
import { externalRule } from "./external.js";
import { importedRule } from "./imported.js";
import { protectedRule } from "./protected.js";
import { retainedRule } from "./retained.js";
import type { Rule } from "./rule.js";
import { sharedRule } from "./shared.js";

/** The first rule that speaks gives the reason. */
export const RULES: readonly Rule[] = [protectedRule, externalRule, sharedRule, importedRule, dataRule, retainedRule];
