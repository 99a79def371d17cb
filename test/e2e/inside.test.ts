// A stack of Kubernetes objects in a cluster that lives on, with somebody else's objects all around it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stringify } from "yaml";
import { softOwnerMarks } from "../../src/model/soft-owner.js";
import {
  claim,
  claimSpec,
  controller,
  customKind,
  manifest,
  namespace,
  podsOf,
  secret,
  storageClass,
} from "../sandbox/kubernetes/manifests.js";
import { log } from "../sandbox/kubernetes/stand-ins.js";
import {
  Application,
  Bucket,
  POLICY_FINALIZER,
  Policy,
  nameOf,
  policyController,
  runStandIns,
  selfHealing,
  useCluster,
} from "./cluster.js";
import { assertRefused, succeeded, useSandbox, verdictsIn } from "./harness.js";

const sandbox = await useSandbox();
const { api, kubeconfig } = sandbox;
const { create, finalized, alive, volumeOf, disks, until, kubeconfigFor } = useCluster(sandbox);
runStandIns(sandbox);

const [Queue, Topic, Cache] = ["Queue", "Topic", "Cache"].map((kind) => customKind("example.com/v1", kind));
const Search = customKind("elasticsearch.k8s.elastic.co/v1", "Elasticsearch");
const Table = customKind("dynamodb.services.k8s.aws/v1alpha1", "Table");
const Workload = customKind("cluster.x-k8s.io/v1beta1", "Cluster");
const operatorOf = (Kind, path, more = {}) =>
  controller(path, "operator", { ...Kind.settings, FINALIZER: "example.com/cleanup", ...more });
const marked = (objects, marks) => objects.map((each) => (each.kind === "Deployment" ? { ...each, marks } : each));
const elastic = (kind, namespace, name) => ({
  labels: {
    "eck.k8s.elastic.co/owner-kind": kind,
    "eck.k8s.elastic.co/owner-namespace": namespace,
    "eck.k8s.elastic.co/owner-name": name,
  },
});

await create(
  [Policy, Application, Bucket, Workload, Topic, Cache, Search].map(({ definition }) => definition),
  ["theirs", "argocd"].map(namespace),
  storageClass("gp3", "ebs.csi.aws.com"),
  controller("kube-system/ebs-csi", "provisioner"),
  controller("argocd/argocd", "gitOps", Application.settings),
);

const settings = manifest("v1", "ConfigMap", "default/settings");
const template = { metadata: { name: "data" }, spec: claimSpec("gp3") };
const access = join(sandbox.dir, "access");
writeFileSync(access, kubeconfig);
const stack = await sandbox.project("objects", {
  kubeconfig: access,
  objects: [
    ...["app", "infra", "fleet", "gitops", "kube-system"].map(namespace),
    Table.definition,
    Queue.definition,
    ...policyController("app", "theirs"),
    ...operatorOf(Queue, "app/queues", { SECRET: "token" }),
    Queue("app/jobs"),
    { ...secret("app/jobs-address"), marks: { softOwner: "Queue app/jobs" } },
    ...marked(operatorOf(Topic, "app/topics", { UNINSTALL: "example.com/bye" }), {
      handshake: { annotation: "example.com/bye", waitFor: ["example.com/Topic"] },
    }),
    Search("default/logs"),
    claim("default/declared", "gp3"),
    manifest("apps/v1", "StatefulSet", "default/db", {
      spec: {
        ...podsOf("db"),
        persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
        volumeClaimTemplates: [template],
      },
    }),
    settings,
  ],
  releases: {
    caches: [
      ...operatorOf(Cache, "default/caches", { UNINSTALL: "example.com/stop" }),
      claim("default/released", "gp3"),
    ],
  },
});
const operators = [
  { deployment: "default/caches", annotation: "example.com/stop", value: "now", waitFor: ["example.com/Cache"] },
];
writeFileSync(join(stack.cwd, "teardown.yaml"), stringify({ version: 1, operators }));
await stack.up();

const set = await api.get(manifest("apps/v1", "StatefulSet", "default/db"));
const ownedBySet = {
  ownerReferences: [{ apiVersion: "apps/v1", kind: "StatefulSet", name: "db", uid: set.metadata.uid }],
};
const theirsWithFinalizers = [Policy("theirs/audit"), Topic("theirs/news"), Cache("theirs/pages")];
const outside = [
  Bucket("infra/backups"),
  Table("theirs/orders"),
  Workload("fleet/prod"),
  Application("gitops/prod", { spec: { destination: { server: "https://prod.example" } } }),
];
const oldQueue = softOwnerMarks({ group: "example.com", kind: "Queue", namespace: "app", name: "old", uid: "1" });
const collected = [
  secret("default/logs-es-elastic-user", elastic("Elasticsearch", "default", "logs")),
  secret("app/old-token", oldQueue),
];
const lookAlikes = [
  secret("theirs/logs-es-elastic-user", elastic("Elasticsearch", "default", "logs")),
  secret("default/logs-kibana-user", elastic("Kibana", "default", "logs")),
  secret(
    "default/earlier-logs",
    softOwnerMarks({
      group: "elasticsearch.k8s.elastic.co",
      kind: "Elasticsearch",
      namespace: "default",
      name: "logs",
      uid: "1",
    }),
  ),
  secret("theirs/orphan", elastic("Elasticsearch", "theirs", "gone")),
];
const [ourApp, theirApp] = await create(
  selfHealing("argocd/ours", [settings]),
  selfHealing("argocd/theirs", [manifest("v1", "ConfigMap", "theirs/settings")]),
  [...theirsWithFinalizers, ...outside, ...collected, ...lookAlikes, Queue("app/stray")],
  [claim("app/stray", "gp3"), claim("theirs/data", "gp3")],
  manifest("v1", "PersistentVolumeClaim", "default/data-db-0", { metadata: ownedBySet, spec: claimSpec("gp3") }),
);
await finalized(...theirsWithFinalizers, Queue("app/jobs"), Queue("app/stray"));
await until(settings, "to be tracked", (live) => live.metadata.annotations);
const claims = ["app/stray", "default/data-db-0", "default/declared", "default/released"];
const volumes = await Promise.all(claims.map((path) => volumeOf(claim(path))));
const theirVolume = await volumeOf(claim("theirs/data"));

const plain = await sandbox.project("objects", {
  kubeconfig,
  objects: [
    { ...namespace("addon"), marks: { options: { customTimeouts: { delete: "12s" } } } },
    ...policyController("addon"),
    claim("default/plain", "gp3"),
  ],
});

test("someone who may not see the volumes is told which permission is missing", async () => {
  await create(
    manifest("v1", "ServiceAccount", "default/deployer"),
    manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "deployer", {
      rules: [
        { apiGroups: ["*"], resources: ["*"], verbs: ["get", "delete"] },
        { apiGroups: [""], resources: ["persistentvolumeclaims", "namespaces"], verbs: ["list"] },
        {
          apiGroups: ["apps", ...[Application, Bucket, Workload, Table].map(({ definition }) => definition.spec.group)],
          resources: ["*"],
          verbs: ["list"],
        },
      ],
    }),
    manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "deployer", {
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "deployer" },
      subjects: [{ kind: "ServiceAccount", namespace: "default", name: "deployer" }],
    }),
  );
  await kubeconfigFor("default/deployer", access);
  const result = await stack.destroy();
  writeFileSync(access, kubeconfig);
  assertRefused(result, /would erase: .* lack the permission to list persistentvolumes\./);
});

test("the plan shows each change and each secret under its owner, and changes nothing", async () => {
  const versions = () =>
    Promise.all([ourApp, ...volumes].map(async (each) => (await api.get(each)).metadata.resourceVersion));
  const before = await versions();
  const { stdout } = succeeded(await stack.teardown("plan"));
  assert.deepEqual(await versions(), before);
  assert.match(stdout, /Change \(9\)/);
  assert.match(
    stdout,
    /Queue +app\/jobs\n.*└ kubernetes:Secret +app\/jobs-address.*\n.*└ kubernetes:Secret +app\/jobs-token/,
  );
  assert.match(stdout, new RegExp(`${volumes[0].spec.csi.volumeHandle}, 3 GiB, claim app/stray`));
  assert.ok(!stdout.includes("hunter22"));
});

let run;
test("an operator that does not let go is not deleted, and a killed run leaves a note of what it suspended", async () => {
  const topics = manifest("apps/v1", "Deployment", "app/topics");
  await api.patch(topics, { spec: { replicas: 0 } });
  const running = stack.teardown("destroy", ["--yes", "--json"]);
  await until(topics, "to be told", (live) => live.metadata.annotations["example.com/bye"] === "true");
  await until(theirsWithFinalizers[0], "to be let go", (live) => !live.metadata.finalizers);
  running.child.kill("SIGKILL");
  await running;
  assert.equal((await api.get(ourApp)).spec.syncPolicy.automated, undefined);
  assert.deepEqual(await alive([topics, Queue("app/jobs")]), ["Deployment app/topics", "Queue app/jobs"]);

  await api.patch(topics, { spec: { replicas: 1 } });
  run = succeeded(await stack.destroy());
});

test("each handshake, built in, marked or declared, leaves others' objects in place with no finalizer", async () => {
  for (const object of theirsWithFinalizers) {
    const { finalizers, deletionTimestamp } = (await api.get(object)).metadata;
    assert.deepEqual([finalizers, deletionTimestamp], [undefined, undefined]);
  }
  assert.deepEqual(
    await alive(
      ["app/topics", "app/config-policy-controller", "default/caches"].map((path) =>
        manifest("apps/v1", "Deployment", path),
      ),
    ),
    [],
  );
});

test("with no declaration, custom resources are finalized before their operator goes", async () => {
  assert.deepEqual(log.filter((line) => line.startsWith("cleaned up Queue")).sort(), [
    "cleaned up Queue app/jobs",
    "cleaned up Queue app/stray",
  ]);
  assert.equal(await api.get(namespace("app")), null);
  assert.deepEqual(run.report.forced, []);
});

test("deleting a claim, a namespace, a StatefulSet or a release erases no disk", async () => {
  for (const volume of volumes) {
    const { spec } = await until(volume, "to be released", (live) => live.status.phase === "Released" && live);
    assert.equal(spec.persistentVolumeReclaimPolicy, "Retain");
  }
  const expected = volumes.map(({ spec }, index) => [claims[index], spec.csi.volumeHandle, 3]);
  assert.deepEqual(run.report.disks.map(({ claim, cloudId, sizeGiB }) => [claim, cloudId, sizeGiB]).sort(), expected);
  assert.deepEqual((await disks()).sort(), [...volumes, theirVolume].map(({ spec }) => spec.csi.volumeHandle).sort());
  assert.deepEqual(await api.get(theirVolume), theirVolume);
});

test("what manages something outside the cluster stays, with its namespace or its definition", async () => {
  assert.deepEqual(await alive(outside), outside.map(nameOf));
  const verdicts = verdictsIn(run.plan);
  for (const object of outside) assert.equal(verdicts[nameOf(object)], "keep foreign");
  assert.deepEqual(await stack.names(), ["fleet", "gitops", "infra", Table.definition.metadata.name]);
  assert.deepEqual(await alive([namespace("kube-system")]), ["Namespace kube-system"]);
});

test("soft-owned secrets go after their owner, and look-alikes stay", async () => {
  const gone = run.events.filter(({ type }) => type === "finished").map(({ subject }) => subject.name);
  assert.ok(gone.indexOf("default/logs") < gone.indexOf("default/logs-es-elastic-user"));
  assert.equal(verdictsIn(run.plan)["Secret app/jobs-address"], "delete soft-owned");
  assert.deepEqual(await alive([...collected, ...lookAlikes]), lookAlikes.map(nameOf));
  assert.match(
    run.report.warnings.join(),
    /earlier-logs is not collected: it was made for an earlier Elasticsearch default\/logs/,
  );
});

test("only the Application that applies the stack's own object was suspended, and the rerun has put it back", async () => {
  const { spec, metadata } = await api.get(ourApp);
  assert.deepEqual([spec, metadata.annotations], [ourApp.spec, undefined]);
  assert.deepEqual(await api.get(theirApp), theirApp);
  assert.match(run.report.warnings.join(), /Application argocd\/ours applies ConfigMap default\/settings/);
});

test("--delete-volumes lets the stack's own provisioner erase a disk, but not a retained one", async () => {
  const classes = [storageClass("scratch", "own.csi.example"), storageClass("lasting", "own.csi.example", "Retain")];
  const own = await sandbox.project("objects", {
    kubeconfig,
    objects: [
      namespace("batch"),
      ...classes,
      ...controller("default/own-csi", "provisioner", { DRIVER: "own.csi.example" }),
      claim("batch/scratch", "scratch"),
      claim("batch/lasting", "lasting"),
    ],
  });
  await own.up();
  await create(claim("batch/stray", "scratch"));
  const [scratch, stray, lasting] = await Promise.all(
    ["scratch", "stray", "lasting"].map((name) => volumeOf(claim(`batch/${name}`))),
  );
  // As an earlier run without the flag would have left it.
  const note = { "teardown.v1.retained-for": stray.spec.claimRef.uid };
  await api.patch(stray, { metadata: { annotations: note }, spec: { persistentVolumeReclaimPolicy: "Retain" } });
  const before = await disks();

  const { report } = succeeded(await own.destroy("--delete-volumes"));
  const erased = [scratch, stray].map(({ spec }) => spec.csi.volumeHandle);
  assert.deepEqual(
    await disks(),
    before.filter((id) => !erased.includes(id)),
  );
  assert.deepEqual(
    report.disks.map(({ cloudId }) => cloudId),
    [lasting.spec.csi.volumeHandle],
  );
});

const [policy, theirPolicy] = [
  Policy("addon/baseline", { spec: { pruneObjectBehavior: "DeleteAll" } }),
  Policy("default/baseline", { metadata: { finalizers: [POLICY_FINALIZER] } }),
];

test("plain pulumi destroy loses the disk, and hangs on a policy whose controller it has deleted", async () => {
  await plain.up();
  await create(policy, theirPolicy);
  await finalized(policy);
  const volume = await volumeOf(claim("default/plain"));
  const { code, output } = await plain.pulumi("destroy", "--yes", "--skip-preview");
  assert.notEqual(code, 0);
  assert.match(output, /timed out waiting for addon to go/);
  await until(volume, "to be deleted", (live) => !live);
  assert.ok(!(await disks()).includes(volume.spec.csi.volumeHandle));
  const { finalizers } = await until(policy, "to be stuck", (live) => live.metadata.deletionTimestamp && live.metadata);
  assert.deepEqual(finalizers, [POLICY_FINALIZER]);
});

const nowhere = { namespace: "default", name: "nowhere" };
const deadApi = manifest("apiregistration.k8s.io/v1", "APIService", "v1.metrics.example.com", {
  spec: {
    group: "metrics.example.com",
    version: "v1",
    service: nowhere,
    insecureSkipTLSVerify: true,
    groupPriorityMinimum: 1,
    versionPriority: 1,
  },
});

test("a stuck object is named with its finalizer, its controller and the dead webhook in its way", async () => {
  const rules = [
    { apiGroups: [Policy.definition.spec.group], apiVersions: ["*"], operations: ["UPDATE"], resources: ["*"] },
  ];
  const webhooks = [
    {
      name: "policies.example.com",
      clientConfig: { service: nowhere },
      rules,
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
    },
  ];
  const [hook] = await create(
    manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "dead", { webhooks }),
    deadApi,
  );
  await until(namespace("addon"), "to miss the API", (live) =>
    JSON.stringify(live.status).includes("metrics.example.com"),
  );
  const { code, plan, report } = await plain.destroy("--timeout", "3s");
  await api.delete(hook);

  assert.equal(code, 1);
  assert.match(plan.warnings.join(), /API group metrics\.example\.com does not answer/);
  const [cause, held] = ["addon/baseline", "addon"].map((wanted) =>
    report.remaining.find(({ name }) => name === wanted),
  );
  assert.match(
    cause.why,
    /finalizer \S+delete-related-objects, which the controller of policy.open-cluster-management.io \(field manager \S+\) should/,
  );
  assert.match(cause.remedy, /Bring webhook policies\.example\.com back/);
  assert.equal(held.heldBy, cause.id);
  assert.deepEqual((await api.get(policy)).metadata.finalizers, [POLICY_FINALIZER]);
});

test("--force-finalizers frees only what is in the plan, and a stuck namespace is named with its conditions", async () => {
  const { code, report } = await plain.destroy("--timeout", "3s", "--force-finalizers");
  assert.deepEqual(
    [code, report.forced.map(({ name, finalizers }) => [name, finalizers])],
    [1, [["addon/baseline", [POLICY_FINALIZER]]]],
  );
  assert.match(report.remaining[0].why, /NamespaceDeletionDiscoveryFailure: .*metrics\.example\.com/);
  assert.match(report.remaining[0].remedy, /delete its APIService/);
  assert.deepEqual(
    [await api.get(policy), (await api.get(theirPolicy)).metadata.finalizers],
    [null, [POLICY_FINALIZER]],
  );

  await api.delete(deadApi);
  succeeded(await plain.destroy());
  assert.deepEqual([await api.get(namespace("addon")), await plain.names()], [null, []]);
});
