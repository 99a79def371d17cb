// The command line in a real pseudo-terminal.
import { stripVTControlCharacters } from "node:util";
import pty from "@lydell/node-pty";
import { waitFor } from "../sandbox/processes.js";
import { TEARDOWN } from "./harness.js";

export const KEYS = { enter: "\r", up: "\u001b[A", space: " ", ctrlC: "\u0003" };

export function inTerminal({ cwd, name }, { CI, COLUMNS = 160, ...env }, command, ...args) {
  const options = { cwd, env: { ...env, TERM: "xterm-256color" }, cols: COLUMNS, rows: 50 };
  const child = pty.spawn(process.execPath, [TEARDOWN, command, "--stack", name, ...args], options);
  let raw = "";
  let seenUpTo = 0;
  child.onData((data) => (raw += data));
  const text = () => stripVTControlCharacters(raw);
  return {
    text,
    raw: () => raw,
    exit: new Promise((resolve) => child.onExit(({ exitCode }) => resolve(exitCode))),
    /** Waits for output that is new since the last answer, and then types. */
    async answer(prompt, ...keys) {
      await waitFor(String(prompt), () => prompt.test(text().slice(seenUpTo)), 60).catch((error) => {
        child.kill();
        throw new Error(`${error.message}\n${text()}`);
      });
      seenUpTo = text().length;
      child.write(keys.join(""));
    },
  };
}
