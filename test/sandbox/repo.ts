import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));

export const sdkVersion = (plugin) =>
  JSON.parse(readFileSync(join(REPO, "node_modules/@pulumi", plugin, "package.json"), "utf8")).version;
