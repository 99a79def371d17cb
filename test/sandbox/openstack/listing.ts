// Asks the cloud what exists, by another path than the product's.

const line = (kind, { id, name, floating_ip_address }) => `${kind} ${name || floating_ip_address || "-"} ${id}`;

const routesOf = ({ name, routes }) => routes.map((each) => `route ${name} ${each.destination} via ${each.nexthop}`);
const rulesOf = ({ name, security_group_rules }) => security_group_rules.map(({ id }) => line("rule", { name, id }));

/**
 * Sorted lines of `KIND NAME ID` for all that a member sees of its project, so that two listings compare as a whole.
 * That includes the amphorae's ports on its networks. The `default` group is left out: Neutron makes it on first use.
 */
export async function listOpenStack({ projectId, neutron, octavia, nova, cinder }) {
  const own = { project_id: projectId };
  const listings = {
    network: neutron.list("networks", own),
    subnet: neutron.list("subnets", own),
    router: neutron.list("routers", own),
    port: neutron.list("ports"),
    trunk: neutron.list("trunks", own),
    floatingip: neutron.list("floatingips", own),
    group: neutron.list("security-groups", own).then((all) => all.filter(({ name }) => name !== "default")),
    loadbalancer: octavia.list("loadbalancers", own),
    listener: octavia.list("listeners", own),
    pool: octavia.list("pools", own),
    server: nova.list("servers"),
    volume: cinder.list("volumes"),
    snapshot: cinder.list("snapshots"),
  };
  const membersOf = ({ name, members }) => members.map(({ id }) => line("member", { name, id }));
  const piecesOf = { router: routesOf, group: rulesOf, pool: membersOf };
  const lines = Object.entries(listings).map(async ([kind, items]) =>
    (await items).flatMap((item) => [line(kind, item), ...(piecesOf[kind]?.(item) ?? [])]),
  );
  return (await Promise.all(lines)).flat().sort();
}
