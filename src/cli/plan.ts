import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type PlanOptions, Refusal, explain, plan } from "../index.js";
import { messageOf } from "../model/errors.js";
import { EXIT } from "./exit-codes.js";
import { explanationText } from "./explain-view.js";
import { type SelectionFlags, withSelection } from "./flags.js";
import { planMarkdown } from "./markdown.js";
import { planText } from "./plan-view.js";
import { painterFor, toJson } from "./terminal.js";

export interface PlanFlags extends PlanOptions, SelectionFlags {
  readonly json?: boolean;
  readonly format?: "text" | "json" | "markdown";
  readonly out?: string;
}

export async function planCommand({
  json,
  format = json ? "json" : "text",
  out,
  ...options
}: PlanFlags): Promise<number> {
  if (json && format !== "json") throw new Refusal(`--json cannot go with --format ${format}.`);
  if (out !== undefined && options.state?.some((file) => resolve(file) === resolve(out)))
    throw new Refusal(`--out would overwrite the state file ${out}.`);
  const made = await plan(withSelection(options));
  if (out !== undefined) {
    await writeFile(out, `${toJson(made, 2)}\n`).catch((error: unknown) => {
      throw new Refusal(`--out: ${messageOf(error)}`);
    });
  }
  const views = {
    text: () => planText(made, painterFor(process.stdout)),
    json: () => toJson(made, 2),
    markdown: () => planMarkdown(made),
  };
  console.log(views[format]());
  return EXIT.complete;
}

export async function explainCommand(selector: string, { json, ...options }: PlanFlags): Promise<number> {
  const explanations = explain(await plan(withSelection(options)), selector);
  const asText = () =>
    explanations.map((each) => explanationText(each, options.cwd, painterFor(process.stdout))).join("\n\n");
  console.log(json ? toJson({ formatVersion: 1, explanations }, 2) : asText());
  return EXIT.complete;
}
