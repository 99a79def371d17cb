// Starts the real services. The first start migrates and seeds their databases, and later ones copy the result.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder, makeOnce } from "../cache.js";
import { freePorts, startServer } from "../processes.js";
import { ENDPOINTS, logIn } from "./api.js";
import { CINDER_FILTERS, configOf } from "./config.js";
import { PYTHON, SERVICES, installPackages } from "./packages.js";
import { seedCloud, seedIdentities } from "./seed.js";

const beside = (file) => join(import.meta.dirname, file);

export async function chooseUrls() {
  const ports = await freePorts(SERVICES.length);
  return Object.fromEntries(SERVICES.map((name, index) => [name, `http://127.0.0.1:${ports[index]}`]));
}

/** The services reach each other by the internal addresses. */
const catalogOf = (interfaces) =>
  Object.entries(ENDPOINTS).flatMap(([name, { type, path = "" }]) =>
    Object.entries(interfaces).map(([kind, urls]) => ({
      name,
      type,
      interface: kind,
      url: urls[name] + path,
      extra: JSON.stringify({ name }),
    })),
  );

/** Gives a promise for each service, of the function that stops it. */
function launch(dir, env, { urls, publicUrls = urls, isNew = false }) {
  writeFileSync(join(dir, "keystone/catalog.json"), JSON.stringify(catalogOf({ public: publicUrls, internal: urls })));
  for (const name of SERVICES) rmSync(join(dir, name, "ready"), { force: true });
  return SERVICES.map((name) => {
    const home = join(dir, name);
    writeFileSync(join(home, "conf"), configOf(name, { dir: home, authUrl: `${urls.keystone}/v3`, isNew }));
    const isReady = async () => existsSync(join(home, "ready"));
    const args = [beside("serve.py"), name, new URL(urls[name]).port];
    return startServer(PYTHON, args, { dir: home, env, isReady, seconds: 600 });
  });
}

async function createTemplate(dir, env) {
  console.error("Creating OpenStack's databases");
  for (const name of SERVICES) mkdirSync(join(dir, name), { recursive: true });
  writeFileSync(join(dir, "cinder/filters.json"), JSON.stringify(CINDER_FILTERS));
  const authority = "req -x509 -days 3650 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=amphora";
  const files = "-passout pass:amphora -keyout ca.key -out ca.pem";
  execFileSync("openssl", `${authority} ${files}`.split(" "), { cwd: join(dir, "octavia"), stdio: "pipe" });

  const urls = await chooseUrls();
  const starting = launch(dir, env, { urls, isNew: true });
  const seeding = starting[SERVICES.indexOf("keystone")].then(async () => {
    const admin = await logIn(urls, "admin");
    await seedIdentities(admin);
    writeFileSync(join(dir, "keystone/seeded"), "");
    return admin;
  });
  const [admin, ...stops] = await Promise.all([seeding, ...starting]);
  await seedCloud(admin).finally(() => Promise.all(stops.map((stop) => stop())));
  for (const name of SERVICES) rmSync(join(dir, name, "python3.log"));
}

export async function installOpenStack() {
  const env = await installPackages();
  const sources = ["serve.py", "config.ts", "seed.ts"].map((file) => readFileSync(beside(file), "utf8"));
  const folder = cacheFolder("openstack-databases", [env.PYTHONPATH, ...sources]);
  return { env, template: await makeOnce(folder, (dir) => createTemplate(dir, env)) };
}

/** Resolves to a function that stops them all. */
export async function startServices(dir, addresses) {
  const { env, template } = await installOpenStack();
  cpSync(template, dir, { recursive: true, verbatimSymlinks: true });
  const stops = await Promise.all(launch(dir, env, addresses));
  return () => Promise.all(stops.map((stop) => stop()));
}
