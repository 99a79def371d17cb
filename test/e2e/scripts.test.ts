// The npm scripts, as the README gives them, on a sandbox of this test's own.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { REPO, leadsElsewhere } from "../sandbox/environment.js";
import { scratchFolder } from "../files.js";
import { assertRefused, run, succeeded } from "./harness.js";

const parent = scratchFolder();
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !leadsElsewhere(name))),
  SANDBOX_PARENT: parent,
  PULUMI_HOME: join(parent, "no-login"),
  PULUMI_SKIP_UPDATE_CHECK: "true",
  AWS_EC2_METADATA_DISABLED: "true",
};
const npm = (script, args = [], options = {}) =>
  run("npm", ["run", "--silent", "--prefix", REPO, script, "--", ...args], {
    cwd: REPO,
    ...options,
    env: { ...env, ...options.env },
  });
after(() => npm("sandbox", ["stop"]));

test("with the sandbox down, the scripts say how to start it", async () => {
  for (const script of ["destroy", "plan", "up"]) {
    const { code, stderr } = await npm(script, ["--stack", "dev"]);
    assert.deepEqual(
      [code, stderr.split("\n")[0]],
      [2, "The sandbox is not running. Start it with: npm run sandbox -- start"],
    );
  }
  assert.match(succeeded(await npm("destroy", ["--help"])).stdout, /--timeout/);
});

// A bundle, as the other tests run it, forgives imports that Node.js refuses.
test("every built adapter loads as it is published", async () => {
  const folder = join(REPO, "dist/adapters");
  const modules = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".js"));
  assert.ok(modules.includes("openstack/index.js"));
  const imports = modules.map((file) => `import ${JSON.stringify(pathToFileURL(join(folder, file)))};`);
  succeeded(await run(process.execPath, ["--input-type=module", "--eval", imports.join("")], { env }));
});

test("the demo destroys the cluster, and a second run by hand finds nothing to do", async () => {
  const { stdout } = succeeded(await npm("demo", ["--keep"]));
  assert.match(stdout, /Done in .*38 deleted/);
  assert.match(stdout, /Load balancers left in the cloud: neighbour-same-name, neighbour-dev-eu\n/);
  assert.match(succeeded(await npm("destroy", ["--stack", "dev"])).stdout, /Nothing to do/);
  assert.ok(!existsSync(join(parent, "teardown.yaml")));
  succeeded(await npm("protect", ["--stack", "shared", "management"]));
  assert.match(readFileSync(join(parent, "teardown.yaml"), "utf8"), /select: management/);
  assert.match(succeeded(await npm("pulumi", ["stack", "ls"])).stdout, /shared/);
});

test("the sandbox is not used for another project, or beside another backend", async () => {
  const { stdout: exports } = succeeded(await npm("sandbox", ["env"]));
  const ownBackend = {
    PATH: `${/export PATH='(.*?)'/.exec(exports)[1]}:${env.PATH}`,
    PULUMI_BACKEND_URL: `file://${scratchFolder()}`,
  };
  assertRefused(await npm("plan", ["--stack", "dev"], { env: ownBackend }), /^error: There is no stack named dev/);

  const elsewhere = scratchFolder();
  writeFileSync(join(elsewhere, "Pulumi.yaml"), `name: other\nruntime: nodejs\nbackend:\n  url: file://${elsewhere}\n`);
  const fromThere = await npm("plan", ["--stack", "dev", "--cwd", "."], {
    cwd: elsewhere,
    env: { PATH: ownBackend.PATH },
  });
  assertRefused(fromThere, /^error: There is no stack named dev/);
});

test("stop ends the sandbox and leaves nothing of it", async () => {
  const [endpoint] = /http:\S+/.exec(succeeded(await npm("sandbox", ["status"])).stdout);
  succeeded(await npm("sandbox", ["stop"]));
  await assert.rejects(fetch(endpoint));
  assert.ok(!existsSync(join(parent, ".sandbox")));
});
