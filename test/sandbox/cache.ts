// Folders that are made once and kept between runs.
import { createHash } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { waitFor } from "./processes.js";

export const digest = (...parts) => createHash("sha256").update(parts.join()).digest("hex");

export function cacheFolder(name, key) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cluster-teardown");
  return join(cache, `${name}-${digest(...key).slice(0, 8)}`);
}

function holderIsDead(lock) {
  try {
    return !process.kill(Number(readFileSync(lock, "utf8")), 0);
  } catch (error) {
    return error.code === "ESRCH";
  }
}

function tryLock(lock) {
  if (holderIsDead(lock)) rmSync(lock, { force: true });
  // A link appears with its content, so nobody reads an empty lock.
  const mine = `${lock}.${process.pid}`;
  writeFileSync(mine, String(process.pid));
  try {
    linkSync(mine, lock);
    return true;
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
  } finally {
    rmSync(mine);
  }
}

/** Has `make` create the folder, unless it is complete. Of several callers one makes it, and the others wait. */
export async function makeOnce(folder, make) {
  const [complete, lock] = [join(folder, ".complete"), `${folder}.lock`];
  if (existsSync(complete)) return folder;
  mkdirSync(join(folder, ".."), { recursive: true });
  await waitFor(`the process in ${lock} to finish installing`, () => tryLock(lock), 3600);
  try {
    if (existsSync(complete)) return folder;
    rmSync(folder, { recursive: true, force: true });
    await make(folder);
    writeFileSync(complete, "");
    return folder;
  } finally {
    rmSync(lock);
  }
}
