// npm run chaos -- aws|openstack [FIRST [LAST]]: the chaos test for more seeds than CI has time for.
import { availableParallelism } from "node:os";
import { describe, test } from "node:test";
import { useOpenStack } from "../harness.js";
import { chaosOnAws } from "./aws.js";
import { chaosOnOpenStack } from "./openstack.js";

const [cloud, ...range] = process.argv.slice(2);
const [first = 1, last = range.length > 0 ? first : 20] = range.map(Number);
if (!["aws", "openstack"].includes(cloud) || !(Number.isInteger(first) && Number.isInteger(last) && first <= last)) {
  console.error("Usage: npm run chaos -- aws|openstack [FIRST [LAST]]");
  process.exit(2);
}

const sandbox = cloud === "openstack" && (await useOpenStack());
describe(`chaos on ${cloud}`, { concurrency: 2 * availableParallelism() }, () => {
  for (let seed = first; seed <= last; seed++)
    test(`seed ${seed}`, (t) => (sandbox ? chaosOnOpenStack(t, sandbox, seed) : chaosOnAws(t, seed)));
});
