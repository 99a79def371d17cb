// Kills, signals, locks, rivals and secrets, on the real engine. The stand-in provider's log is the cloud.
import { describe, test } from "node:test";
import { timedBackend } from "../sandbox/timed/backend.js";
import * as interruptions from "./faults/interruptions.js";
import * as rivals from "./faults/rivals.js";
import * as secrets from "./faults/secrets.js";
import { useSandbox, wordsOf } from "./harness.js";

const sandbox = await useSandbox({ kubernetes: false });
const backend = await timedBackend(sandbox);

describe("faults", () => {
  for (const scenario of [interruptions, rivals, secrets].flatMap(Object.values))
    test(wordsOf(scenario), () => scenario({ ...sandbox, backend }));
});
