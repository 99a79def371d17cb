// What a cluster's own objects, and an earlier run, say about things in the cloud.
import type { Cluster, Facts } from "../model/facts.js";
import { marksKeep } from "../model/marks.js";
import { serviceName } from "../model/words.js";
import { contentsOf } from "./fate.js";

export const EARLIER = "recorded as this cluster's";

/** Both are keyed by host name or cloud id, and give the reason. */
export function testimonyOf(cluster: Cluster, facts: Facts): Record<"recorded" | "spared", Map<string, string>> {
  const recorded = new Map(cluster.loadBalancers.map((known) => [known, EARLIER]));
  const spared = new Map(cluster.kept?.map((known) => [known, "the cluster itself had marked it to stay"]));
  const { services = [], volumes = [] } = contentsOf(cluster, facts) ?? {};
  const addresses = facts.live?.inventory?.found.filter(({ mayBeKept }) => mayBeKept) ?? [];

  for (const service of services) {
    const { hostnames, balancerId, askedAddress, keepsAddress, labels } = service;
    const name = serviceName(service);
    const hosts = hostnames.map((host) => host.toLowerCase());
    const ids = balancerId ? [balancerId] : [];
    const keptHosts = keepsAddress ? hosts : askedAddress ? [askedAddress] : [];
    for (const known of [...hosts.filter((host) => !keptHosts.includes(host)), ...ids])
      recorded.set(known, `made for Service ${name}`);
    // An address and its load balancer answer to the same host name, and only the address is meant.
    for (const { cloudId, hostname = "", madeFor } of addresses) {
      if (keptHosts.includes(hostname) || (keepsAddress && madeFor?.includes(balancerId ?? "")))
        spared.set(cloudId, `its Service ${name} ${keepsAddress ? "marks it to keep" : "supplied it"}`);
    }
    if (marksKeep(labels))
      for (const known of [...hosts, ...ids]) spared.set(known, `its Service ${name} is marked to stay`);
  }
  for (const { name, cloudId, retained } of volumes) {
    recorded.set(cloudId, `the disk of PersistentVolume ${name}`);
    if (retained) spared.set(cloudId, "its PersistentVolume has the reclaim policy Retain");
  }
  return { recorded, spared };
}
