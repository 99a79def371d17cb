// From Neutron's, Octavia's and Cinder's replies to verdicts, through the real kinds and the real planner.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { LEFTOVER_KINDS } from "../../src/adapters/openstack/leftovers/index.js";
import { clusterInName } from "../../src/adapters/openstack/names.js";
import { indexProject } from "../../src/adapters/openstack/project.js";
import { CLUSTER, decideOn, machine, resourcesOf, service } from "./states.js";

const [SWEPT, FOREIGN, DATA] = ["delete leftover", "keep foreign", "keep data"];
const part = (type, more) => [`openstack:${type}`, { parent: "dev", provider: "os", ...more }];

const specsOf = ({ name = "prod", borrowed = false }) => ({
  os: ["pulumi:providers:openstack"],
  dev: ["cluster", { outputs: { name } }],
  k8s: CLUSTER.k8s,
  net: part("networking/network:Network", { id: "net", external: borrowed }),
  public: part("networking/network:Network", { id: "public", external: true, outputs: { external: true } }),
  node: part("compute/instance:Instance", {
    id: "node",
    outputs: { networks: [{ uuid: "net", fixedIpV4: "10.0.0.5" }] },
  }),
});

const port = (id, more = {}) => ({
  id,
  name: id,
  project_id: "p",
  network_id: "net",
  device_id: "",
  device_owner: "",
  fixed_ips: [],
  ...more,
});
const on = (server, ip_address) => ({
  device_id: server,
  device_owner: "compute:nova",
  fixed_ips: [{ subnet_id: "sub", ip_address }],
});
const balancer = (id, cluster, more = {}) => ({
  id,
  project_id: "p",
  name: `kube_service_${cluster}_shop_${id}`,
  description: `Kubernetes external service shop/${id} from cluster ${cluster}`,
  tags: [`kube_service_${cluster}_shop_${id}`],
  vip_network_id: "net",
  vip_subnet_id: "sub",
  vip_port_id: `${id}-vip`,
  ...more,
});
const address = (id, cluster, port_id = null) => ({
  id,
  floating_ip_address: `${id}.ip`,
  port_id,
  description: cluster && `Floating IP for Kubernetes external service shop/web from cluster ${cluster}`,
});
const group = (id, cluster) => ({
  id,
  name: `lb-sg-${id}`,
  description: `Security Group for shop/${id} Service LoadBalancer in cluster ${cluster}`,
});
const disk = (id, cluster, more = {}) => ({
  id,
  size: 8,
  metadata: cluster ? { "cinder.csi.openstack.org/cluster": cluster } : {},
  ...more,
});

function inventoryOf({ members = {}, servers = ["node", "stranger"], ...listed }, resources) {
  const empty = {
    balancers: [],
    ports: [],
    addresses: [],
    groups: [],
    trunks: [],
    routers: [],
    volumes: [],
    snapshots: [],
  };
  const project = indexProject(
    {
      ...empty,
      projects: ["p"],
      subnets: [{ id: "sub", network_id: "net", cidr: "10.0.0.0/24" }],
      servers: servers.map((id) => ({ id, name: id, status: "ACTIVE" })),
      members: new Map(Object.entries(members).map(([id, address]) => [id, [{ address, subnet_id: "sub" }]])),
      ...listed,
    },
    resources,
  );
  const found = LEFTOVER_KINDS.flatMap(({ type, list }) =>
    list(project).map((item) => ({ ...item, type, id: item.cloudId, place: { provider: "os" } })),
  );
  return { machines: servers.map((id) => machine(id, { network: undefined })), found };
}

function decided(listed, { name, borrowed, specs = specsOf({ name, borrowed }), api, unlisted, ...choices } = {}) {
  const resources = resourcesOf(specs);
  const decision = decideOn(resources, {
    live: { api, inventory: { ...inventoryOf(listed, resources), unlisted } },
    ...choices,
  });
  const outside = decision.plan.resources.filter(({ urn }) => !urn);
  const verdicts = Object.fromEntries(
    outside.map(({ cloudId, action, reason }) => [cloudId, `${action} ${reason.code}`]),
  );
  const later = (listing) =>
    decision.ending[0]
      .judge(inventoryOf(listing, resources))
      .filter(({ action }) => action === "delete")
      .map(({ found }) => found.cloudId);
  return { ...decision, verdicts, later, why: (id) => outside.find(({ cloudId }) => cloudId === id).reason.message };
}

test("a controller's name gives exactly its cluster, or none", () => {
  const label = fc.stringMatching(/^[a-z0-9-]{1,63}$/);
  const property = fc.property(fc.stringMatching(/^[a-z_.-]{1,140}$/), label, label, (cluster, namespace, name) => {
    const whole = `kube_service_${cluster}_${namespace}_${name}`;
    assert.equal(clusterInName(whole.slice(0, 255)), whole.length < 255 ? cluster : undefined);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  assert.equal(clusterInName(`kube_service_prod_a_${"b".repeat(235)}`), undefined);
});

test("a load balancer goes only if its name, description, tags and members agree", () => {
  const ingress = {
    name: "kube_ingress_prod_shop_web",
    description: "Kubernetes Ingress web in namespace shop from cluster prod, version: 7",
    tags: [],
  };
  const { verdicts } = decided(
    {
      balancers: [
        balancer("ours", "prod"),
        balancer("ingress", "prod", ingress),
        balancer("legacy", "prod", { name: `a${"0".repeat(31)}`, tags: [] }),
        balancer("unnamed", "kubernetes"),
        balancer("longer", "prod_eu"),
        balancer("shared", "prod", { tags: ["kube_service_prod_shop_shared", "kube_service_green_a_b"] }),
        balancer("renamed", "prod", { description: "Kubernetes external service shop/renamed from cluster old" }),
        balancer("imitation", "prod", { description: "by hand" }),
        balancer("joined", "prod", { name: "mine", description: "" }),
        balancer("namesake", "prod"),
        balancer("default", "kubernetes"),
        balancer("public", "prod", { vip_network_id: "public" }),
      ],
      members: { ours: "10.0.0.5", unnamed: "10.0.0.5", namesake: "10.0.0.9" },
      ports: [port("a", on("node", "10.0.0.5")), port("b", on("stranger", "10.0.0.9"))],
    },
    { borrowed: true },
  );
  const swept = Object.keys(verdicts).filter((id) => verdicts[id] === SWEPT);
  assert.deepEqual(swept.sort(), ["ingress", "legacy", "ours", "unnamed"]);
  assert.equal(Object.keys(verdicts).length, 12);
});

test("with no Service to read, only a controller's address that is still on a swept load balancer goes", () => {
  const listed = {
    balancers: [balancer("web", "prod"), balancer("db", "prod"), balancer("theirs", "green")],
    addresses: [
      address("on", "prod", "web-vip"),
      address("supplied", "", "db-vip"),
      address("loose", "prod"),
      address("moved", "prod", "a-server"),
      address("lent", "prod", "theirs-vip"),
    ],
  };
  const { verdicts, why, later } = decided(listed);
  assert.deepEqual(
    ["on", "supplied", "loose", "moved", "lent"].map((id) => verdicts[id]),
    [SWEPT, FOREIGN, FOREIGN, FOREIGN, FOREIGN],
  );
  assert.match(why("on"), /still on LoadBalancer .*no Service is left/);
  assert.deepEqual(later({ addresses: [address("on", "prod"), address("loose", "prod"), address("lent", "prod")] }), [
    "on",
  ]);
});

test("an address that its Service keeps or supplied stays, in a rerun too, and is never put in the controller's way", () => {
  const listed = {
    balancers: ["kept", "asked", "plain"].map((id) => balancer(id, "prod")),
    addresses: ["kept", "asked", "plain"].map((id) => address(`${id}-ip`, "prod", `${id}-vip`)),
  };
  const serviceFor = (id, more) =>
    service(id, { uid: `${id}-service`, balancerId: id, hostnames: [`${id}-ip.ip`], ...more });
  const services = [
    serviceFor("kept", { keepsAddress: true }),
    serviceFor("asked", { askedAddress: "asked-ip.ip" }),
    serviceFor("plain"),
  ];
  const first = decided(listed, { api: { services } });
  const cloud = { kept: SWEPT, asked: SWEPT, plain: SWEPT, "kept-ip": FOREIGN, "asked-ip": FOREIGN, "plain-ip": SWEPT };
  assert.deepEqual(first.verdicts, {
    ...cloud,
    "kept-service": "delete workload",
    "plain-service": "delete workload",
    "asked-service": FOREIGN,
  });
  assert.deepEqual(decided(listed, { remembered: [first.ending[0].memory] }).verdicts, cloud);
});

test("a Service is drained off a load balancer that its controller would leave, and not off a namesake's", () => {
  const listed = {
    balancers: [balancer("mine", "prod", { name: "mine", description: "" }), balancer("both", "prod")],
    members: { both: "10.0.0.9" },
    ports: [port("b", on("stranger", "10.0.0.9"))],
  };
  const services = ["mine", "both"].map((id) => service(`on-${id}`, { balancerId: id }));
  const { verdicts } = decided(listed, { api: { services }, borrowed: true });
  assert.deepEqual(verdicts, { "on-mine": "delete workload", "on-both": FOREIGN, mine: FOREIGN, both: FOREIGN });
});

test("what has no network goes on its mark alone, unless the name is the default or a namesake shows", () => {
  const ports = [
    port("a", { ...on("node", "10.0.0.5"), security_groups: ["bound"] }),
    port("b", { ...on("stranger", "10.0.0.9"), security_groups: ["theirs"] }),
  ];
  const verdictsFor = (name, balancers = []) => {
    const groups = ["bound", "loose", "theirs"].map((id) => group(id, name));
    const { verdicts } = decided(
      { ports, groups, balancers, volumes: [disk("disk", name)] },
      { name, borrowed: true, deleteVolumes: true },
    );
    return ["bound", "loose", "theirs", "disk"].map((id) => verdicts[id]);
  };
  assert.deepEqual(verdictsFor("kubernetes"), [SWEPT, FOREIGN, FOREIGN, FOREIGN]);
  assert.deepEqual(verdictsFor("prod"), [SWEPT, FOREIGN, FOREIGN, FOREIGN], "their group shows the namesake");
  ports.pop();
  assert.deepEqual(verdictsFor("prod"), [SWEPT, SWEPT, SWEPT, SWEPT]);
  assert.deepEqual(verdictsFor("prod", [balancer("far", "prod", { vip_network_id: "far" })]), [
    SWEPT,
    FOREIGN,
    FOREIGN,
    FOREIGN,
  ]);
});

test("disks stay and are listed, and --delete-volumes takes only those that are provably the cluster's", () => {
  const attached = (server_id) => ({ attachments: [{ server_id }] });
  const listed = {
    volumes: [
      disk("tagged", "prod"),
      disk("mounted", "kubernetes", attached("node")),
      disk("claimed", "kubernetes"),
      disk("retained", "prod"),
      disk("unknown", "kubernetes"),
      disk("longer", "prod_eu"),
      disk("by-hand", "", attached("node")),
      disk("copied", "prod"),
    ],
    snapshots: [
      disk("of-tagged", "prod", { volume_id: "tagged" }),
      disk("of-retained", "prod", { volume_id: "retained" }),
      disk("backup", "", { volume_id: "copied" }),
    ],
  };
  const volumes = [
    { name: "a", cloudId: "claimed", claim: "shop/data", retained: false },
    { name: "b", cloudId: "retained", retained: true },
  ];
  const kept = { retained: DATA, "of-retained": DATA, copied: FOREIGN };
  const each = (verdict) => ({ tagged: verdict, mounted: verdict, claimed: verdict, "of-tagged": verdict, ...kept });
  const { verdicts, plan } = decided(listed, { api: { volumes } });
  assert.deepEqual(verdicts, each(DATA));
  assert.deepEqual(plan.resources.find(({ id }) => id === "claimed").disk, { sizeGiB: 8, claim: "shop/data" });
  assert.deepEqual(decided(listed, { api: { volumes }, deleteVolumes: true }).verdicts, each(SWEPT));

  const lifecycleOverrides = { "kubernetes:core/v1:PersistentVolumeClaim": "Ignore" };
  const overridden = decided(listed, { api: { volumes }, deleteVolumes: true, lifecycleOverrides }).verdicts;
  assert.deepEqual(
    Object.values(overridden).filter((verdict) => verdict === SWEPT),
    [],
  );

  const unlisted = [{ sort: "disk", why: "status 403" }];
  assert.match(decided({}, { unlisted }).plan.warnings.join(), /Which disks the cluster leaves is unknown: status 403/);
  assert.throws(() => decided({}, { unlisted, deleteVolumes: true }), /cannot tell which disks/);
  assert.throws(
    () => decided({}, { deleteVolumes: true }).ending[0].judge({ machines: [], found: [], unlisted }),
    /status 403/,
  );
});

test("ports, trunks and routes of the cluster's machines go, and a port on a network that stays is left to its owner", () => {
  const leg = port("leg", {
    device_owner: "network:router_interface",
    device_id: "r",
    fixed_ips: [{ subnet_id: "sub", ip_address: "10.0.0.1" }],
  });
  const routers = [
    { id: "r", routes: ["10.0.0.5", "10.0.0.9"].map((nexthop) => ({ destination: "10.244.0.0/24", nexthop })) },
  ];
  const listed = {
    ports: [
      leg,
      port("plugged", on("node", "10.0.0.5")),
      port("sub", { device_owner: "trunk:subport" }),
      port("theirs", on("stranger", "10.0.0.9")),
      port("spare"),
      port("dhcp", { device_owner: "network:dhcp" }),
    ],
    trunks: [{ id: "trunk", port_id: "plugged", sub_ports: [{ port_id: "sub" }] }],
    routers,
  };
  const [ours, theirs] = ["5", "9"].map((host) => `r-route-10.244.0.0/24-10.0.0.${host}`);
  const { verdicts, plan } = decided(listed);
  assert.deepEqual(verdicts, {
    trunk: SWEPT,
    plugged: SWEPT,
    sub: SWEPT,
    [ours]: SWEPT,
    [theirs]: FOREIGN,
    theirs: FOREIGN,
    spare: FOREIGN,
    leg: FOREIGN,
  });
  assert.match(
    plan.blockers.map(({ message }) => message).join("\n"),
    /^Port theirs of server stranger stays on Network net/m,
  );
  assert.deepEqual(decided(listed, { borrowed: true }).verdicts, { [ours]: SWEPT });

  const dead = { servers: ["stranger"], routers };
  assert.deepEqual(
    decided({ ...dead, ports: [leg, port("dangling", on("node", "10.0.0.6"))] }, { borrowed: true }).verdicts,
    { [ours]: SWEPT, dangling: SWEPT },
  );
  assert.deepEqual(
    decided({ ...dead, ports: [leg, port("reused", on("stranger", "10.0.0.5"))] }, { borrowed: true }).verdicts,
    {},
  );
});

test("a blocker is named with its ports and its cluster, and --sweep off makes a dead cluster's leftover one", () => {
  const ports = [
    port("web-vip", { device_owner: "Octavia", device_id: "lb-web", security_groups: ["lb"] }),
    port("vrrp", {
      name: "octavia-lb-vrrp-1",
      ...on("amphora", "10.0.0.7"),
      project_id: "service",
      security_groups: ["lb"],
    }),
  ];
  const messages = (cluster, options) =>
    decided({ balancers: [balancer("web", cluster)], ports }, options).plan.blockers.map(({ message }) => message);
  assert.deepEqual(messages("green"), [
    "LoadBalancer kube_service_green_shop_web stays on Network net with 2 ports (web-vip, vrrp), which cannot go while it is there: it is tagged for cluster green",
  ]);
  assert.deepEqual(messages("prod"), []);
  assert.equal(messages("prod", { sweep: "off" }).length, 1);
  assert.deepEqual(messages("prod", { sweep: "off", api: {} }), [], "the drain may take it");
});

test("a Magnum cluster is known by its id and not by its name, and its own servers are no blockers", () => {
  const specs = {
    os: ["pulumi:providers:openstack"],
    net: ["openstack:networking/network:Network", { provider: "os", id: "net" }],
    prod: [
      "openstack:containerinfra/cluster:Cluster",
      { provider: "os", id: "uuid", outputs: { name: "prod", stackId: "kube-x" } },
    ],
  };
  const balancers = [
    balancer("heat", "uuid", { vip_network_id: "its-own" }),
    balancer("capi", "kube-x"),
    balancer("namesake", "prod", { vip_network_id: "far" }),
  ];
  const { verdicts, plan } = decided(
    { balancers, members: { capi: "10.0.0.9" }, ports: [port("master", on("stranger", "10.0.0.9"))] },
    { specs },
  );
  assert.deepEqual(
    plan.clusters.map(({ name, ending }) => [name, ending]),
    [["prod", true]],
  );
  assert.deepEqual([verdicts.heat, verdicts.capi, verdicts.namesake, plan.blockers], [SWEPT, SWEPT, undefined, []]);
});

test("a user's load balancer stays, though a Service names it and it has no tag, in a rerun too", () => {
  const mine = { name: "mine", description: "", tags: [] };
  const listed = { balancers: [balancer("mine", "prod", mine)], addresses: [address("ip", "", "mine-vip")] };
  const services = [service("web", { balancerId: "mine", hostnames: ["ip.ip"] })];
  const first = decided(listed, { api: { services }, borrowed: true });
  assert.equal(first.verdicts.mine, FOREIGN);
  assert.equal(decided(listed, { remembered: [first.ending[0].memory], borrowed: true }).verdicts.mine, FOREIGN);
});

test("with the cluster dead, the state's own Service still keeps its address", () => {
  const metadata = { annotations: { "loadbalancer.openstack.org/keep-floatingip": "true" } };
  const outputs = { metadata, status: { loadBalancer: { ingress: [{ ip: "ip.ip" }] } } };
  const specs = { ...specsOf({}), web: ["service", { provider: "k8s", id: "shop/web", outputs }] };
  const { verdicts } = decided(
    { balancers: [balancer("web", "prod")], addresses: [address("ip", "prod", "web-vip")] },
    { specs },
  );
  assert.deepEqual(verdicts, { web: SWEPT, ip: FOREIGN });
});

test("a subport on a network that stays is not swept, and a server that the plan deletes blocks nothing", () => {
  const specs = {
    ...specsOf({}),
    database: ["openstack:compute/instance:Instance", { provider: "os", id: "stranger" }],
  };
  const { verdicts, plan } = decided(
    {
      ports: [
        port("parent", on("node", "10.0.0.5")),
        port("lent", { network_id: "theirs", device_owner: "trunk:subport" }),
        port("db", on("stranger", "10.0.0.9")),
      ],
      trunks: [{ id: "trunk", port_id: "parent", sub_ports: [{ port_id: "lent" }] }],
    },
    { specs },
  );
  assert.deepEqual([verdicts, plan.blockers], [{ trunk: SWEPT, parent: SWEPT }, []]);
});
