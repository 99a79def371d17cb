import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CLUSTER,
  found,
  kubeconfigFor,
  machine,
  planOf,
  precedes,
  resourcesOf,
  service,
  verdictsOf,
} from "./states.js";

const inventory = { machines: [machine("i-1")], found: [] };
const live = (api = {}, more = {}) => ({ live: { api, inventory, ...more } });
const changed = (name, options) => ({ ...CLUSTER, [name]: [CLUSTER[name][0], { ...CLUSTER[name][1], ...options }] });
const K8S = resourcesOf(CLUSTER).find(({ name }) => name === "k8s").id;
const unreachable = { state: "unreachable", why: "no answer" };

test("the order is drain, objects, machines, sweep, network, with no recorded edge between them", () => {
  const plan = planOf(
    CLUSTER,
    live({ services: [service("extra")] }, { inventory: { ...inventory, found: [found("extra-lb")] } }),
  );
  const chain = ["shop/extra", "drain", "front", "shop", "node", "extra-lb", "sweep", "subnet", "vpc"];
  for (const [index, first] of chain.slice(0, -1).entries()) assert.ok(precedes(plan, first, chain[index + 1]), first);
  assert.ok(precedes(plan, "shop", "route"), "the way out stays until the work inside is done");
});

test("a cluster lives on while a machine in the state or behind a Node survives", () => {
  const ends = (specs, nodes, machines = []) =>
    planOf(specs, live({ nodes }, { inventory: { machines: [machine("i-1"), ...machines], found: [] } })).clusters[0]
      .ending;
  const node = (id, ready = true) => [{ name: "n", machine: id, ready }];
  assert.equal(ends(CLUSTER, node("i-1")), true);
  assert.equal(ends(changed("node", { protect: true }), node("i-1")), false);
  assert.equal(ends(CLUSTER, node("i-2"), [machine("i-2")]), false);
  assert.equal(ends(CLUSTER, node("i-2"), [machine("i-2", { running: false })]), true);
  assert.equal(ends(CLUSTER, node("i-2"), [machine("i-2", { madeBy: ["i-1"] })]), true);
  assert.equal(ends(CLUSTER, node("i-elsewhere")), false, "it may be in another account");
  assert.equal(ends(CLUSTER, node("i-elsewhere", false)), true);
  assert.equal(ends(CLUSTER, node(undefined)), false);
});

test("a cluster that lives on is neither drained nor swept", () => {
  const listing = { ...inventory, found: [found("lb")] };
  const plan = planOf(
    changed("node", { protect: true }),
    live({ services: [service("extra")] }, { inventory: listing }),
  );
  assert.deepEqual(
    plan.steps.map(({ kind }) => kind),
    ["barrier"],
  );
  assert.deepEqual(
    plan.resources.filter(({ urn }) => !urn),
    [],
  );
  assert.equal(verdictsOf(plan).front, "delete owned");
});

test("only a protected object holds its cluster", () => {
  assert.deepEqual(verdictsOf(planOf(changed("front", { protect: true }))), {
    vpc: "keep needed-by",
    subnet: "keep needed-by",
    route: "keep needed-by",
    node: "keep needed-by",
    shop: "keep contains",
    front: "keep protected",
  });
  const { node, shop, front } = verdictsOf(planOf(changed("front", { importID: "shop/front" })));
  assert.deepEqual([node, shop, front], ["delete owned", "release contains", "release imported"]);
});

test("unreachable releases the objects of an ending cluster, and refuses for any other", () => {
  const facts = live(unreachable, { providers: new Map([[K8S, unreachable]]) });
  assert.equal(verdictsOf(planOf(CLUSTER, facts)).front, "release owned");
  assert.throws(() => planOf(changed("node", { protect: true }), facts), {
    name: "Refusal",
    message: /no answer.*may still be there/,
  });
});

test("an API that turns us away is not dead", () => {
  const denied = { state: "denied", why: "status 401" };
  const facts = live(denied, { providers: new Map([[K8S, denied]]) });
  assert.throws(() => planOf(CLUSTER, facts), { name: "Refusal", message: /status 401.*--no-drain/ });
  assert.equal(verdictsOf(planOf(CLUSTER, { ...facts, drain: false })).front, "release owned");
});

test("a Service is not drained if its controller would delete what must stay", () => {
  const services = [
    service("shared"),
    service("marked", { namespace: "web", labels: { "teardown.v1.ownership": "protected" } }),
  ];
  const listing = {
    ...inventory,
    found: [found("lb-1", { hostname: "shared.elb", objection: "shared" }), found("lb-2", { hostname: "marked.elb" })],
  };
  const verdicts = verdictsOf(planOf(CLUSTER, live({ services }, { inventory: listing })));
  for (const name of ["shop/shared", "web/marked", "lb-1", "lb-2"]) assert.equal(verdicts[name], "keep foreign", name);
  assert.equal(verdicts.shop, "release contains");
});

test("--no-drain plans no drain, and still sweeps", () => {
  const plan = planOf(CLUSTER, { ...live({ services: [service("extra")] }), drain: false });
  assert.deepEqual(
    plan.steps.map(({ kind }) => kind),
    ["barrier", "sweep"],
  );
  assert.equal(verdictsOf(plan)["shop/extra"], undefined);
});

test("a failed listing refuses a sweep, and only warns without one", () => {
  const facts = { live: { inventoryFailure: "AccessDenied" } };
  assert.throws(() => planOf(CLUSTER, facts), { name: "Refusal", message: /AccessDenied/ });
  assert.match(planOf(CLUSTER, { ...facts, sweep: "off" }).warnings.join(), /unknown: AccessDenied/);
});

test("EKS is found by its resource, and an object that its nodes need is the one exception to the order", () => {
  const plan = planOf({
    nat: ["nat"],
    eks: ["eks", { outputs: { name: "eks-1a2b", endpoint: "https://ABC.eks.example", vpcConfig: { vpcId: "vpc-1" } } }],
    k8s: ["kubernetes", { on: ["eks"], inputs: { kubeconfig: kubeconfigFor("https://abc.eks.example:443/") } }],
    auth: ["configMap", { provider: "k8s", id: "kube-system/aws-auth" }],
    nodes: ["nodeGroup", { on: ["auth"], refs: { clusterName: "eks" } }],
    app: ["configMap", { provider: "k8s", id: "default/app" }],
  });
  assert.deepEqual(
    plan.clusters.map(({ name, ending }) => [name, ending]),
    [["eks-1a2b", true]],
  );
  for (const [first, then] of [
    ["app", "nodes"],
    ["nodes", "auth"],
    ["auth", "eks"],
    ["auth", "nat"],
    ["eks", "sweep"],
  ]) {
    assert.ok(precedes(plan, first, then), `${first} before ${then}`);
  }
});

test("a cluster mark from a newer version is refused", () => {
  assert.throws(() => planOf(changed("dev", { outputs: { formatVersion: 2 } })), {
    name: "Refusal",
    message: /newer cluster-teardown/,
  });
});
