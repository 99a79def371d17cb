// What the benchmarks share.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { REPO } from "../sandbox/environment.js";

export const TEARDOWN = join(REPO, "dist/cli/main.js");

/** From start to exit. A command that fails has no time worth knowing. */
export async function timed(command, args, options = {}) {
  const began = performance.now();
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const [stdout, stderr, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, "close"),
  ]);
  const seconds = (performance.now() - began) / 1000;
  const [output, errors] = [stdout, stderr].map((chunks) => Buffer.concat(chunks).toString());
  if (code !== 0)
    throw new Error(`${command} ${args.join(" ")} exited with ${code}:\n${(output + errors).slice(-2000)}`);
  return { seconds, output, errors };
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Takes turns, so that a busy moment hits each alike. Gives each one's medians. */
export async function inTurns(rounds, ...measures) {
  const results = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) results[index].push(await measure());
  }
  const medians = (all) => Object.keys(all[0]).map((key) => [key, median(all.map((each) => each[key]))]);
  return results.map((all) => Object.fromEntries(medians(all)));
}
