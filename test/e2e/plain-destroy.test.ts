import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../sandbox/processes.js";
import { listCloud } from "./cloud.js";
import { useDevScenario } from "./dev-scenario.js";
import { succeeded } from "./harness.js";

const sandbox = await useDevScenario();
const { dev, aws, proxy } = sandbox;

test("plain pulumi destroy gets stuck on a load balancer whose controller it has killed", async () => {
  const { vpcId } = await dev.outputs();
  const destroying = dev.pulumi("destroy", "--yes", "--skip-preview", "--exclude-protected");
  await waitFor(
    "the cloud to refuse again and again",
    () => proxy.count("ec2:DeleteSubnet", "DependencyViolation") >= 8,
  );
  destroying.child.kill("SIGINT");
  assert.notEqual((await destroying).code, 0);

  const cloud = await listCloud(aws);
  assert.ok(cloud.includes(vpcId));
  assert.deepEqual(
    cloud.filter((line) => line.startsWith("i-")),
    [],
  );
  assert.equal(cloud.filter((line) => /^elb a[0-9a-f]{31}$/.test(line)).length, 1);
});

test("destroy finishes what it left", async () => {
  const disks = (await listCloud(aws)).filter((line) => line === sandbox.disk);
  const { plan, report } = succeeded(await dev.destroy());
  assert.match(plan.warnings.join(), /Cluster dev is not drained/);
  assert.equal(report.outcome, "complete");
  // Plain destroy may already have lost the disk, if the driver outlived its claim for long enough.
  await sandbox.assertOnlySurvivorsAreLeft(disks);
});
