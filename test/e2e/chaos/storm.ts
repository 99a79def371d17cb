// What one seed does to a teardown: where its runs are killed, and which calls fail. Timing is left to chance.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import fc from "fast-check";

const FAULTS = ["error", "throttle", "drop", "dropReply"];
const ONE_CALL_IN = 10;
const STORMY_RERUNS = 3;

const share = fc.noBias(fc.integer({ min: 0, max: 999 })).map((value) => value / 1000);

function scriptOf(seed) {
  const shares = fc.sample(share, { seed, numRuns: 1000 });
  const next = () => shares.pop();
  const kill = () => ({ after: next(), pauseMs: next() * 1000, engineToo: next() < 0.5 });
  return {
    apiIsDead: next() < 0.4,
    kills: [kill(), kill()],
    expiries: [next(), next()].map((each) => Math.floor(each * 300)),
    faults: shares.map((each) => FAULTS[Math.floor(each * ONE_CALL_IN * FAULTS.length)]),
  };
}

function enginesOf(sandbox, { projectName, name }) {
  const folder = join(sandbox.dir, "backend/.pulumi/locks/organization", projectName, name);
  try {
    const locks = readdirSync(folder).filter((file) => file.endsWith(".json"));
    return locks.map((file) => JSON.parse(readFileSync(join(folder, file), "utf8")).pid);
  } catch {
    return []; // no engine is running
  }
}

/** Kills the run a little after it has got through a share of its plan. */
function killPartWay(running, { after, pauseMs, engineToo }, engines) {
  let [due, timer] = [Infinity, undefined];
  const kill = () => {
    const others = engineToo ? engines() : [];
    running.child.kill("SIGKILL");
    for (const pid of others) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    }
  };
  createInterface(running.child.stdout).on("line", (line) => {
    const { type, plan } = line.endsWith("}") ? JSON.parse(line) : {};
    if (plan)
      due = Math.floor(after * plan.resources.filter((each) => each.action === "delete" && !each.bookkeeping).length);
    if (type === "finished") due--;
    if (due <= 0) timer ??= setTimeout(kill, pauseMs);
  });
  return running.finally(() => clearTimeout(timer));
}

export class Storm {
  private script;
  private calls = 0;
  private isOver = false;
  private injected = {};

  constructor(seed) {
    this.script = scriptOf(seed);
  }

  get apiIsDead() {
    return this.script.apiIsDead;
  }

  /** For a proxy: the fault that each name stands for, of which at most one meets each call that `applies`. */
  faults(applies, byName) {
    const chosen = new WeakMap();
    const choose = (call) => {
      const [{ expiries, faults }, index] = [this.script, this.calls++];
      const name = expiries.includes(index) ? "expiry" : faults[index % faults.length];
      if (name) this.injected[name] = (this.injected[name] ?? 0) + 1;
      return chosen.set(call, name);
    };
    const faultFor = (call) => !this.isOver && applies(call) && (chosen.has(call) ? chosen : choose(call)).get(call);
    return Object.entries(byName).map(([name, fault]) => ({
      ...fault,
      when: (...args) => faultFor(args.at(-1)) === name,
    }));
  }

  /** Gives the same command until it succeeds: to be killed, then in the storm, and last in calm. Says how it went. */
  async tearDown(sandbox, stack, env = {}) {
    const start = () => stack.teardown("destroy", ["--yes", "--json", "--timeout", "5m"], env);
    const runs = [
      ...this.script.kills.map((kill) => () => killPartWay(start(), kill, () => enginesOf(sandbox, stack))),
      ...Array(STORMY_RERUNS).fill(start),
      () => ((this.isOver = true), start()),
    ];
    const endings = [];
    for (const run of runs) {
      const { code, stdout, stderr } = await run();
      assert.doesNotMatch(stderr, /internal error/);
      const causes = code === 1 ? JSON.parse(stdout.trim().split("\n").at(-1)).report.remaining : [];
      const why = code === 2 ? stderr.trim() : causes.find(({ heldBy }) => !heldBy)?.why;
      endings.push(code === null ? "killed" : `exit ${code}${why ? ` (${why})` : ""}`);
      if (code === 0) break;
    }
    this.isOver = true;
    const account = `API ${this.apiIsDead ? "dead" : "alive"}; ${endings.join(", ")}; faults ${JSON.stringify(this.injected)}`;
    assert.equal(endings.at(-1), "exit 0", account);
    assert.deepEqual(enginesOf(sandbox, stack), [], "a lock is left");
    assert.ok(Object.keys(this.injected).length > 0, "the storm met no call");
    return account;
  }
}
