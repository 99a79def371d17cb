// Real etcd, kube-apiserver and kube-controller-manager. There is no kubelet, so pods stay Pending.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { freePorts, startServer } from "../processes.js";
import { KubeApi } from "./api.js";

const CONTROLLERS =
  "namespace,garbagecollector,deployment,replicaset,serviceaccount,persistentvolume-binder,pvc-protection,pv-protection";

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

function kubeconfigOf(server, ca, token) {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "sandbox",
    clusters: [{ name: "sandbox", cluster: { server, "certificate-authority-data": ca.toString("base64") } }],
    users: [{ name: "admin", user: { token } }],
    contexts: [{ name: "sandbox", context: { cluster: "sandbox", user: "admin" } }],
  });
}

export async function startControlPlane({ dir, tools }) {
  const [clientPort, peerPort, apiPort] = await freePorts(3);
  const [etcdUrl, peerUrl] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  const start = (name, values, isReady = undefined) =>
    startServer(join(tools, "bin", name), flags(values), { dir, env: {}, isReady });
  const write = (name, text) => {
    writeFileSync(join(dir, name), text, { mode: 0o600 });
    return join(dir, name);
  };
  const token = randomBytes(24).toString("hex");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signingKey = write("service-accounts.key", privateKey.export({ type: "sec1", format: "pem" }));

  const stopEtcd = await start(
    "etcd",
    {
      "data-dir": "etcd",
      "listen-client-urls": etcdUrl,
      "advertise-client-urls": etcdUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": `default=${peerUrl}`,
    },
    async () => (await fetch(`${etcdUrl}/health`)).ok,
  );

  let kubeconfig;
  const stopApiServer = await start(
    "kube-apiserver",
    {
      "etcd-servers": etcdUrl,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": apiPort,
      "endpoint-reconciler-type": "none",
      "cert-dir": "certificates",
      "token-auth-file": write("tokens.csv", `${token},admin,admin,system:masters\n`),
      "authorization-mode": "RBAC",
      "service-cluster-ip-range": "10.96.0.0/16",
      "service-account-issuer": "https://kubernetes.default.svc",
      "service-account-key-file": signingKey,
      "service-account-signing-key-file": signingKey,
    },
    async () => {
      const ca = readFileSync(join(dir, "certificates/apiserver.crt"));
      kubeconfig = kubeconfigOf(`https://127.0.0.1:${apiPort}`, ca, token);
      // The controller manager exits unless the API is healthy within 10 seconds.
      const api = new KubeApi(kubeconfig);
      return (await api.call("GET", "/healthz")) && api.call("GET", "/api/v1/namespaces/default");
    },
  );

  const stopManager = await start("kube-controller-manager", {
    kubeconfig: write("kubeconfig", kubeconfig),
    "secure-port": 0,
    "leader-elect": false,
    controllers: CONTROLLERS,
  });

  return {
    kubeconfig,
    api: new KubeApi(kubeconfig),
    stop: () => Promise.all([stopManager(), stopApiServer(), stopEtcd()]),
  };
}
