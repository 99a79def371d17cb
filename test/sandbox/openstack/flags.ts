// Empty files by which tests steer the services. serve.py reads them.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../cache.js";

/** Gives a function that lowers the flag again. */
export function raiseFlag(dir, flag, subject) {
  const file = join(dir, "flags", `${flag}-${digest(subject)}`);
  mkdirSync(join(dir, "flags"), { recursive: true });
  writeFileSync(file, "");
  return () => rmSync(file, { force: true });
}
