import { readdirSync } from "node:fs";
import { URL } from "node:url";
import js from "@eslint/js";
import ts from "typescript-eslint";

const FOLDERS = ["cli", "views", "plan", "execute", "adapters", "marks", "pack", "model"];
/** The files at the top of src/, each of which wires one operation together. */
const OPERATIONS = readdirSync(new URL("src", import.meta.url))
  .filter((file) => file.endsWith(".ts") && file !== "index.ts")
  .map((file) => file.slice(0, -3));

/** Imports run one way: cli -> index -> teardown -> {plan, execute, adapters, views} -> model. */
function layer(files, allowed, { index = false } = {}) {
  const forbidden = [...FOLDERS.filter((folder) => !allowed.includes(folder)), "test", "stacks", "policies"];
  const regexes = [`^(\\.\\.?/)+(${forbidden.join("|")})/`];
  if (!allowed.includes("teardown")) regexes.push(`^(\\.\\./)+(${OPERATIONS.join("|")})\\.js$`);
  const patterns = regexes.map((regex) => ({ regex, message: "Imports run one way." }));
  if (!index) patterns.push({ regex: "^(\\.\\./)+index\\.js$", message: "Only the CLI imports the public face." });
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default ts.config(
  { ignores: ["dist", ".sandbox"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["**/*.cjs"],
    languageOptions: { sourceType: "commonjs" },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }] } },
  {
    files: ["src/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    // Without the example stacks, whose providers' types are slow to load.
    languageOptions: { parserOptions: { project: "tsconfig.build.json" } },
  },
  {
    files: ["src/**/*.ts"],
    ignores: ["src/cli/**"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["exit", "exitCode", "stdout", "stderr", "stdin"].map((property) => ({
          object: "process",
          property,
          message: "Only the CLI prints, prompts or exits.",
        })),
      ],
    },
  },
  layer(["src/cli/**"], ["cli", "views", "model"], { index: true }),
  layer(["src/index.ts"], ["teardown", "views", "model"]),
  layer(
    OPERATIONS.map((name) => `src/${name}.ts`),
    ["teardown", "views", "plan", "execute", "adapters", "model"],
  ),
  layer(["src/pack/**"], ["pack", "plan", "adapters", "model"]),
  ...["views", "plan", "execute", "adapters", "marks", "model"].map((name) =>
    layer([`src/${name}/**`], [name, "model"]),
  ),
);
