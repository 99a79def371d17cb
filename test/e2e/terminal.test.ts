import assert from "node:assert/strict";
import { test } from "node:test";
import { listCloud } from "./cloud.js";
import { useSandbox } from "./harness.js";
import { KEYS, inTerminal } from "./terminal.js";

const sandbox = await useSandbox();
const stack = await (await sandbox.project("network")).up();
const { vpcId } = await stack.outputs();
const PROMPT = /Type the stack's name \(test\)/;

for (const [what, keys, code] of [
  ["another word", ["yes", KEYS.enter], 2],
  ["Enter alone", [KEYS.enter], 2],
  ["Ctrl-C", [KEYS.ctrlC], 130],
]) {
  test(`${what} at the prompt deletes nothing`, async () => {
    const before = await listCloud(sandbox.aws);
    const terminal = inTerminal(stack, sandbox.env, "destroy");
    await terminal.answer(PROMPT, ...keys);
    assert.equal(await terminal.exit, code, terminal.text());
    assert.deepEqual(await listCloud(sandbox.aws), before);
  });
}

test("the stack's name confirms, and progress is live with elapsed times", async () => {
  sandbox.proxy.faults = [{ action: "ec2:DeleteSubnet", delayMs: 1500 }];
  const terminal = inTerminal(stack, sandbox.env, "destroy");
  await terminal.answer(/3 to delete[^]*Type the stack's name/, "test", KEYS.enter);
  assert.equal(await terminal.exit, 0, terminal.text());
  const ticks = new Set(terminal.text().match(/[\d.]+s Subnet subnet/g));
  assert.ok(ticks.size > 1, terminal.text());
  assert.ok(terminal.raw().includes("\u001b[2K"), "lines are redrawn");
  assert.match(terminal.text(), /Done in .*3 deleted/);
  assert.ok(!(await listCloud(sandbox.aws)).includes(vpcId));
});
