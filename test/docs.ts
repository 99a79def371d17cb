// The docs, as the tests read them.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { REPO } from "./sandbox/repo.js";

export const PAGES = [
  "README.md",
  ...readdirSync(join(REPO, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const textOf = (page) => readFileSync(join(REPO, page), "utf8");

export const blocksIn = (page, language) =>
  [...textOf(page).matchAll(/^```(\w*)\n([^]*?)^```/gm)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);

/** The words of each command, with no comment and no redirection. It knows only as much of the shell as the docs use. */
export const commandsIn = (script) =>
  script
    .replaceAll("\\\n", "")
    .split("\n")
    .flatMap((line) => line.replace(/(^| )[#>] .*/, "").split("&&"))
    .map((command) => (command.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, "$1")))
    .filter((words) => words.length > 0);
