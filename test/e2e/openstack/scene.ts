// What the OpenStack scenarios share.
import assert from "node:assert/strict";
import { listOpenStack } from "../../sandbox/openstack/listing.js";
import { createServiceLoadBalancer } from "../../sandbox/openstack/service-load-balancer.js";
import { waitFor } from "../../sandbox/processes.js";

/** A stack of the small program in a new project, which no mark makes a cluster. */
export async function smallStack(sandbox, name) {
  const cloud = await sandbox.openstack.addProject(name);
  const stack = await (await sandbox.project("openstack-network", {}, { "openstack:cloud": name })).up();
  return { cloud, stack, ...(await stack.outputs()) };
}

/** A LoadBalancer Service. Gives its address, once it has one. */
export async function addService({ api }, name, annotations = {}, more = {}) {
  const prefixed = Object.entries(annotations).map(([key, value]) => [`loadbalancer.openstack.org/${key}`, value]);
  const metadata = { namespace: "default", name, annotations: Object.fromEntries(prefixed) };
  const spec = { type: "LoadBalancer", ports: [{ port: 80 }], ...more };
  const service = await api.apply({ apiVersion: "v1", kind: "Service", metadata, spec });
  const served = async () => (await api.get(service)).status.loadBalancer.ingress?.[0].ip;
  return waitFor(`a load balancer for ${name}`, served, 600, 1000);
}

export const leftover = (cloud, cluster, name, more) =>
  createServiceLoadBalancer(cloud, { cluster, service: `shop/${name}`, ...more });

export const byHand = (cloud, name, more) =>
  leftover(cloud, "", name, { ...more, fields: { name, description: "", tags: [] } });

/** `KIND NAME` of all that the project has beyond an earlier listing. It fails if any of that listing is gone. */
export async function beyond(cloud, earlier = []) {
  const now = await listOpenStack(cloud);
  assert.deepEqual(
    earlier.filter((line) => !now.includes(line)),
    [],
    "what had to survive is gone",
  );
  return now.filter((line) => !earlier.includes(line)).map((line) => line.split(" ").slice(0, 2).join(" "));
}

export const ourCalls = ({ proxy }) => proxy.calls.filter(({ byProvider }) => !byProvider);
