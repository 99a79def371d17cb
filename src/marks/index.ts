// What Pulumi programs import, as "cluster-teardown/marks".
export { Cluster } from "./cluster.js";
export { externallyManaged, owned, protect } from "./ownership.js";
export { handshake } from "./handshake.js";
export { type Owner, softOwned } from "./soft-owned.js";
