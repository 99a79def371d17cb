// What every fresh cloud holds.
export const EXTERNAL_NETWORK = "public";
export const IMAGE = "blank";
export const FLAVOR = "small";
const MEMBER = ["member", "load-balancer_member"];

export async function grant({ keystone }, projectId, userId, roles) {
  for (const { id, name } of await keystone.list("roles")) {
    if (roles.includes(name)) await keystone.call("PUT", `projects/${projectId}/users/${userId}/roles/${id}`);
  }
}

/** A project, and a user whose name and password are the project's name. */
export async function createTenant(admin, name, roles = MEMBER) {
  const project = await admin.keystone.post("projects", { name, domain_id: "default" });
  const user = await admin.keystone.post("users", { name, password: name, domain_id: "default" });
  await grant(admin, project.id, user.id, roles);
  return project.id;
}

export async function seedIdentities(admin) {
  await admin.keystone.post("roles", { name: "load-balancer_member" });
  await createTenant(admin, "service", ["admin"]);
}

export async function seedCloud({ neutron, glance, nova }) {
  const { id } = await neutron.post("networks", { name: EXTERNAL_NETWORK, "router:external": true });
  const range = { ip_version: 4, cidr: "203.0.113.0/24", enable_dhcp: false };
  await neutron.post("subnets", { name: EXTERNAL_NETWORK, network_id: id, ...range });
  const format = { disk_format: "raw", container_format: "bare" };
  const image = await glance.call("POST", "images", { name: IMAGE, visibility: "public", ...format });
  await glance.call("PUT", `images/${image.id}/file`, Buffer.alloc(1024));
  await nova.post("flavors", { id: "1", name: FLAVOR, vcpus: 1, ram: 512, disk: 1 });
}
