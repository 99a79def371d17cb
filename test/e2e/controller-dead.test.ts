import assert from "node:assert/strict";
import { test } from "node:test";
import { typesOf, useDevScenario } from "./dev-scenario.js";
import { succeeded } from "./harness.js";

const sandbox = await useDevScenario();
const { dev } = sandbox;

test("with the controller dead, destroy warns, sweeps, and releases the cluster's objects", async () => {
  await sandbox.killController();
  const { report } = succeeded(await dev.destroy("--timeout", "15s"));
  await sandbox.assertOnlySurvivorsAreLeft();
  assert.match(report.warnings.join(), /still has 3 Services.*no controller let go within 15s/);
  assert.deepEqual(typesOf(report.released), [
    "InstanceProfile",
    "Namespace",
    "SecurityGroup",
    "Service",
    "Service",
    "Service",
  ]);
});

test("a second run finds nothing to do", async () => {
  assert.match(succeeded(await dev.teardown("destroy")).stdout, /Nothing to do/);
});
