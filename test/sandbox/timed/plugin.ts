// Stand-in for a provider whose deletes take a set time. Its log is its cloud: one line for each delete that has ended.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { serveProvider } from "../plugins/provider.js";

const engine = process.ppid;

serveProvider("aws", () => ({
  async delete(urn, { deleteMs = 0, failsWhile, waitsWhile }) {
    const start = Date.now();
    if (failsWhile && existsSync(failsWhile)) throw new Error("the cloud says no");
    while (waitsWhile && existsSync(waitsWhile)) await sleep(50);
    if (deleteMs > 0) await sleep(deleteMs);
    // A delete whose engine was killed ends unfinished, whenever this process gets to notice.
    if (process.ppid !== engine) process.exit();
    appendFileSync(process.env.TIMED_LOG, `${JSON.stringify({ urn, start, end: Date.now() })}\n`);
  },
}));
