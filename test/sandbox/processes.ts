// Starting servers on loopback, waiting for them, and ending them by their id.
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { accessSync, closeSync, constants, openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** An error whose message is all that the user needs. */
export class SandboxError extends Error {}

export function findOnPath(name, path = process.env.PATH ?? "") {
  return path
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** From below the range that the system hands to outgoing connections, which could take a port before its server does. */
export async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) {
    const port = randomInt(12_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
    } catch (error) {
      if (error.code === "EADDRINUSE") continue;
      throw error;
    }
    await once(server.close(), "close");
    ports.add(port);
  }
  return [...ports];
}

/** Polls until `check` gives something truthy, and returns that. */
export async function waitFor(what, check, seconds = 90, everyMs = 150) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new SandboxError(`Gave up waiting for ${what} after ${seconds} s.`);
    await sleep(everyMs);
  }
}

/** A Go program spends a third of its start on collecting garbage, unless it may use more memory. */
export const GOGC = "800";

const running = new Set();
process.once("exit", () => running.forEach((child) => child.kill("SIGKILL")));
/** A process that crashes runs no exit handler. On Linux the kernel can end its servers even then. */
const SETPRIV = findOnPath("setpriv");
const ENDS_WITH_PARENT = SETPRIV ? [SETPRIV, "--pdeathsig", "KILL"] : [];

/** Resolves to a function that stops the server, once `isReady` holds. */
export async function startServer(command, args, { dir, env, isReady = async () => true, seconds = 180 }) {
  const logFile = join(dir, `${basename(command)}.log`);
  const log = openSync(logFile, "a");
  const [program, ...rest] = [...ENDS_WITH_PARENT, command, ...args];
  const child = spawn(program, rest, { cwd: dir, env: { GOGC, ...env }, stdio: ["ignore", log, log] });
  closeSync(log);
  running.add(child);
  const ended = once(child, "exit").finally(() => running.delete(child));
  const isUp = async () => {
    if (running.has(child)) return isReady().catch(() => false);
    throw new SandboxError(`${basename(command)} ended early:\n${readFileSync(logFile, "utf8").slice(-1500)}`);
  };
  await waitFor(basename(command), isUp, seconds);
  return async () => {
    child.kill("SIGKILL");
    await ended;
  };
}

/** Runs a command to its end on this process's terminal, and gives its exit code. */
export async function runAttached(command, args, options = {}) {
  // Ctrl-C reaches the child from the terminal; it decides when to end.
  const ignore = () => {};
  const child = spawn(command, args, { stdio: "inherit", ...options });
  const forward = () => child.kill("SIGTERM");
  process.on("SIGINT", ignore).on("SIGTERM", forward);
  try {
    return (await once(child, "exit"))[0] ?? 130;
  } finally {
    process.off("SIGINT", ignore).off("SIGTERM", forward);
  }
}

/** The body of a sandbox command: its result is the exit code. */
export async function main(body) {
  try {
    process.exitCode = (await body()) ?? 0;
  } catch (error) {
    const expected = error instanceof SandboxError || error.code?.startsWith?.("ERR_PARSE_ARGS");
    console.error(expected ? error.message : error);
    // Servers that did start would keep this process alive.
    process.exit(expected ? 2 : 1);
  }
}
