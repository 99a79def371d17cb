// Access that comes from a flag, or from the provider in the state, and not from the environment.
import assert from "node:assert/strict";
import { test } from "node:test";
import { NODE_BOOTSTRAP } from "../sandbox/cloud-controller.js";
import { freePorts } from "../sandbox/processes.js";
import { addService } from "../sandbox/scenario.js";
import { listCloud } from "./cloud.js";
import { assertRefused, succeeded, useSandbox, verdictsIn } from "./harness.js";

const sandbox = await useSandbox();
const { aws, api, env } = sandbox;

test("a stack with no marks is drained through --kubeconfig, and never through the ambient one", async () => {
  const before = await listCloud(aws);
  const node = { userData: NODE_BOOTSTRAP, tags: { "kubernetes.io/cluster/plain": "owned" } };
  const stack = await (await sandbox.project("network", { machine: node })).up();
  const service = await addService(api, "web", "app");
  const named = ["--cluster-name", "plain"];
  const given = [...named, "--kubeconfig", env.KUBECONFIG];
  const verdictOnService = async (args) => verdictsIn(await stack.plan(...args))["Service web/app"];
  assert.deepEqual(
    [await verdictOnService(named), await verdictOnService([...given, "--no-drain"]), await verdictOnService(given)],
    [undefined, undefined, "delete workload"],
  );
  assertRefused(await stack.destroy("--kubeconfig", env.KUBECONFIG), /only gives access/);

  // Another stack that claims the name does not get to drain the cluster.
  const impostor = await (await sandbox.project("network")).up();
  const { plan } = succeeded(await impostor.destroy(...given));
  assert.match(plan.clusters[0].why, /runs on a machine that this plan does not delete/);
  assert.equal((await api.get(service)).metadata.deletionTimestamp, undefined);

  succeeded(await stack.destroy(...given));
  assert.equal(await api.get(service), null);
  assert.deepEqual(await listCloud(aws), before);
});

test("the provider's own keys, role and endpoints come before the environment's", async () => {
  const before = await listCloud(aws);
  const endpoints = [
    Object.fromEntries(["ec2", "elb", "elbv2", "iam", "sts"].map((name) => [name, env.AWS_ENDPOINT_URL])),
  ];
  const config = {
    "aws:accessKey": "from-the-state",
    "aws:secretKey": "a-secret-of-the-state",
    "aws:endpoints": endpoints,
    "aws:assumeRoles": [{ roleArn: "arn:aws:iam::123456789012:role/deployer" }],
  };
  const stack = await (await sandbox.project("network", {}, config)).up();
  const [deadPort] = await freePorts(1);
  const misleading = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${deadPort}`,
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
  };
  const assumed = sandbox.proxy.count("sts:AssumeRole");
  succeeded(await stack.teardown("plan", [], misleading));
  assert.ok(sandbox.proxy.count("sts:AssumeRole") > assumed);

  const { output } = succeeded(await stack.teardown("destroy", ["--yes", "--json"], misleading));
  assert.ok(!output.includes("a-secret-of-the-state"));
  assert.deepEqual(await listCloud(aws), before);
});
