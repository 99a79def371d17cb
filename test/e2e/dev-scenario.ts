// The demo's scenario, with the cloud as it must be after the teardown.
import assert from "node:assert/strict";
import { addClutter, addNeighbours } from "../sandbox/scenario.js";
import { listCloud } from "./cloud.js";
import { useSandbox } from "./harness.js";

export async function useDevScenario() {
  const sandbox = await useSandbox();
  const { dev, shared, aws } = sandbox;
  await Promise.all([shared.up(), addNeighbours(aws)]);
  const withoutDev = await listCloud(aws);
  await dev.up();
  await addClutter(sandbox);
  const address = (await dev.state()).find(({ type }) => type === "aws:ec2/eip:Eip").id;
  assert.equal((await listCloud(aws)).filter((line) => line.startsWith("elb ")).length, 6);

  return {
    ...sandbox,
    async assertOnlySurvivorsAreLeft() {
      assert.deepEqual(await listCloud(aws), [...withoutDev, address].sort());
      assert.deepEqual(await dev.names(), ["bastion"]);
    },
  };
}

export const typesOf = (subjects) => subjects.map(({ type }) => type.split(":").pop()).sort();
