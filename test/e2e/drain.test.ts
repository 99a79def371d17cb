// A cluster that ends, full of objects that are in no stack and of controllers that would bring them back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createServiceLoadBalancer, loadBalancerName } from "../sandbox/aws/service-load-balancer.js";
import { NODE_BOOTSTRAP } from "../sandbox/cloud-controller.js";
import { claim, controller, customKind, manifest, namespace, storageClass } from "../sandbox/kubernetes/manifests.js";
import { log } from "../sandbox/kubernetes/stand-ins.js";
import { waitFor } from "../sandbox/processes.js";
import { addNetwork } from "../sandbox/scenario.js";
import { Application, Bucket, nameOf, selfHealing, useCluster } from "./cluster.js";
import { succeeded, useSandbox, verdictsIn } from "./harness.js";

const sandbox = await useSandbox();
const { api, aws, proxy, env } = sandbox;
const { create, alive, volumeOf, disks, until, deleteBalancer } = useCluster(sandbox);

const Kustomization = customKind("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
const HelmRelease = customKind("helm.toolkit.fluxcd.io/v2", "HelmRelease");
const ApplicationSet = customKind("argoproj.io/v1alpha1", "ApplicationSet");
const Gateway = customKind("gateway.networking.k8s.io/v1", "Gateway");
const Broker = customKind("example.com/v1", "Broker");
const [NodePool, NodeClaim] = ["NodePool", "NodeClaim"].map((kind) =>
  customKind("karpenter.sh/v1", kind, { scope: "Cluster" }),
);
const service = (path) => manifest("v1", "Service", path, { spec: { type: "LoadBalancer", ports: [{ port: 80 }] } });

const machine = { userData: NODE_BOOTSTRAP, tags: { "kubernetes.io/cluster/full": "owned" } };
const stack = await (await sandbox.project("network", { machine })).up();
const child = Kustomization("web/apps", { spec: { suspend: false, manifests: [service("web/flux")] } });
const idle = selfHealing("web/idle", []);
await create(
  [Application, Bucket, Kustomization, Gateway, Broker, NodePool, NodeClaim].map(({ definition }) => definition),
  [HelmRelease, ApplicationSet].map(({ definition }) => definition),
  [namespace("web"), storageClass("gp3", "ebs.csi.aws.com"), claim("web/data", "gp3")],
  controller("web/ebs-csi", "provisioner"),
  controller("web/argocd", "gitOps", Application.settings),
  controller("web/flux", "gitOps", Kustomization.settings),
  controller("web/flux-helm", "gitOps", HelmRelease.settings),
  controller("web/gateways", "gateways"),
  controller("web/karpenter", "karpenter"),
  controller("web/brokers", "operator", { ...Broker.settings, FINALIZER: "example.com/cleanup", SERVICE: "true" }),
  [selfHealing("web/shop", [service("web/argo")]), idle, Kustomization("web/root", { spec: { manifests: [child] } })],
  HelmRelease("web/chart", { spec: { manifests: [service("web/chart")] } }),
  [Gateway("web/public"), Broker("web/events"), NodePool("spot"), Bucket("web/backups"), service("web/shared")],
);
const [applicationSet] = await create(ApplicationSet("web/fleet", { spec: {} }));
const { apiVersion, kind, metadata } = applicationSet;
const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
await api.patch(Application("web/shop"), { metadata: { ownerReferences } });
const drained = ["argo", "flux", "chart", "public-proxy"].map((name) => service(`web/${name}`));
const [shared] = await Promise.all(
  [service("web/shared"), service("web/events"), ...drained].map((each) =>
    until(each, "to get a load balancer", (live) => live?.status.loadBalancer.ingress && live),
  ),
);
const sharedBalancer = loadBalancerName(shared.metadata.uid);
await aws.elb.addTags({
  LoadBalancerNames: [sharedBalancer],
  Tags: [{ Key: "kubernetes.io/cluster/other", Value: "shared" }],
});
await until(NodeClaim("spot-0"), "to exist", Boolean);
const volume = await volumeOf(claim("web/data"));

// An Ingress with no finalizer, whose load balancer outlasts it.
const [{ VPCId: vpcId, Subnets: subnets }] = (await aws.elb.describeLoadBalancers({})).LoadBalancerDescriptions;
const { hostname } = await createServiceLoadBalancer(aws, {
  name: "ingress",
  service: "web/site",
  cluster: "full",
  vpcId,
  subnets,
});
const [ingress] = await create(
  manifest("networking.k8s.io/v1", "Ingress", "web/site", {
    spec: { ingressClassName: "alb", defaultBackend: { service: { name: "argo", port: { number: 80 } } } },
  }),
);
await api.patch(ingress, { status: { loadBalancer: { ingress: [{ hostname }] } } }, "/status");
// One that only repeats the address of a load balancer that is somebody else's.
const neighbour = await createServiceLoadBalancer(aws, {
  name: "neighbour",
  service: "a/b",
  cluster: "other",
  ...(await addNetwork(aws)),
});
const [proxied] = await create(
  manifest("networking.k8s.io/v1", "Ingress", "web/proxied", { spec: { ...ingress.spec, ingressClassName: "nginx" } }),
);
await api.patch(proxied, { status: { loadBalancer: { ingress: [{ hostname: neighbour.hostname }] } } }, "/status");

let run;
test("the drain is not done until the cloud has let each load balancer go", async () => {
  log.length = 0;
  const running = stack.teardown("destroy", [
    "--yes",
    "--json",
    "--cluster-name",
    "full",
    "--kubeconfig",
    env.KUBECONFIG,
  ]);
  await waitFor(
    "the run to wait for the cloud",
    () => /it is gone, but the cloud still has LoadBalancer ingress/.test(running.printed.stdout),
    300,
  );
  assert.deepEqual([await api.get(ingress), proxy.count("ec2:TerminateInstances")], [null, 0]);
  await deleteBalancer("ingress");
  const { code, stdout, output } = await running;
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  run = { plan: events[0].plan, report: events.at(-1).report };
  // The shared load balancer blocks the network.
  assert.equal(code, 1, output);
  assert.deepEqual(await alive([...drained, proxied, Gateway("web/public")]), []);
});

test("Argo CD, Flux and a Gateway's controller bring nothing back", async () => {
  assert.deepEqual(
    log.filter((line) => line.startsWith("applied")),
    [],
  );
  const changes = run.plan.steps.find(({ kind }) => kind === "suspend").changes;
  assert.deepEqual(
    changes.filter((change) => change.includes("Kustomization")),
    ["suspend Kustomization web/root", "suspend Kustomization web/apps"],
  );
  assert.equal((await api.get(HelmRelease("web/chart"))).spec.suspend, true);
  const [ignored] = (await api.get(applicationSet)).spec.ignoreApplicationDifferences;
  assert.ok(ignored.jsonPointers.includes("/spec/syncPolicy"), "the set leaves its Application suspended");
  assert.deepEqual((await api.get(idle)).spec, idle.spec);
});

test("what returns anyway is reported with its maker", () => {
  assert.match(run.report.warnings.join(), /Service web\/events came back, made by Broker web\/events/);
});

test("Karpenter's nodes are terminated by Karpenter", async () => {
  assert.deepEqual(
    [log.filter((line) => line.startsWith("terminated")), await api.get(NodeClaim("spot-0"))],
    [["terminated spot-0"], null],
  );
});

test("a Service whose load balancer is shared stays, as do an outside object and the disk", async () => {
  const kept = [shared, Bucket("web/backups")];
  assert.deepEqual(await alive(kept), kept.map(nameOf));
  assert.deepEqual(
    kept.map((each) => verdictsIn(run.plan)[nameOf(each)]),
    ["keep foreign", "keep foreign"],
  );
  const balancers = (await aws.elb.describeLoadBalancers({})).LoadBalancerDescriptions.map(
    (each) => each.LoadBalancerName,
  );
  assert.deepEqual(balancers.sort(), [sharedBalancer, "neighbour"]);
  assert.ok((await disks()).includes(volume.spec.csi.volumeHandle));
  assert.deepEqual(
    run.report.disks.map(({ cloudId, claim }) => [cloudId, claim]),
    [[volume.spec.csi.volumeHandle, "web/data"]],
  );
});

test("once the blocker is gone, a rerun finishes", async () => {
  await deleteBalancer(sharedBalancer);
  succeeded(await stack.destroy("--cluster-name", "full"));
  assert.deepEqual(await stack.names(), []);
});
