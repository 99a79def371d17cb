// One cloud for all the scenarios. They mostly wait, so they run side by side, each in projects of its own.
import { describe, test } from "node:test";
import { useOpenStack } from "./harness.js";
import * as access from "./openstack/access.js";
import * as edge from "./openstack/edge.js";
import * as faults from "./openstack/faults.js";

const sandbox = await useOpenStack();
const words = (name) => name.replace(/[A-Z]/g, (initial) => ` ${initial.toLowerCase()}`);

describe("on OpenStack", { concurrency: true }, () => {
  for (const scenario of [edge, faults, access].flatMap(Object.values))
    test(words(scenario.name), { concurrency: 1 }, (t) => scenario(t, sandbox));
});
