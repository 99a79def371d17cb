import assert from "node:assert/strict";
import { test } from "node:test";
import { KubernetesApi } from "../../src/adapters/kubernetes/api.js";
import { loadKubeconfig } from "../../src/adapters/kubernetes/kubeconfig.js";
import { freePorts } from "../sandbox/processes.js";

test("a credential plugin that never answers is ended, and is not taken for a dead cluster", async () => {
  const [port] = await freePorts(1);
  const text = JSON.stringify({
    "current-context": "c",
    contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster: { server: `https://127.0.0.1:${port}` } }],
    users: [{ name: "u", user: { exec: { command: process.execPath, args: ["-e", "setTimeout(() => {}, 600000)"] } } }],
  });
  const api = new KubernetesApi(loadKubeconfig({ text }, "."), 200);
  await assert.rejects(api.ping(), { kind: "forbidden", message: /credential plugin gave no answer/ });
});

test("a broken kubeconfig is not quoted", () => {
  assert.throws(() => loadKubeconfig({ text: "users:\n- token: hunter22\n  x: [" }, "."), {
    message: "the kubeconfig is not valid",
  });
});
