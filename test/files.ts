import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function scratchFolder() {
  const dir = mkdtempSync(join(tmpdir(), "teardown-test-"));
  process.once("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

const parent = scratchFolder();

/** Writes the content, or its JSON, into a new folder. */
export function fileWith(content, name = "state.json") {
  const path = join(mkdtempSync(join(parent, "file-")), name);
  writeFileSync(
    path,
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
  );
  return path;
}
