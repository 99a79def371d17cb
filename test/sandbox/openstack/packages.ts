// OpenStack from Debian 12's packages, unpacked without root, and its Terraform provider.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { cacheFolder, makeOnce } from "../cache.js";
import { SandboxError, findOnPath } from "../processes.js";
import { OPENSTACK_PROVIDER } from "../tools.js";

export const SERVICES = ["keystone", "neutron", "octavia", "placement", "glance", "nova", "cinder"];
export const PYTHON = "/usr/bin/python3";
/** Dependencies that only real hosts, other backends and documentation use. */
const UNUSED =
  /systemd|udev1?$|iscsi|^sudo$|graphviz|^libgv|^qemu|ceph|rados|rbd|rgw|sphinx|mypy|numpy|^lib(lapack|blas|gfortran)|boto|googleapi/;

/** Why this system cannot run OpenStack, or undefined if it can. */
export function whyNoOpenStack() {
  const release = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";
  if (!/^VERSION_CODENAME=bookworm$/m.test(release)) return "The sandbox's OpenStack runs only on Debian 12.";
  const missing = ["apt-get", "dpkg-deb", "openssl"].find((name) => !findOnPath(name));
  if (missing || !existsSync(PYTHON)) return `The sandbox's OpenStack needs ${missing ?? PYTHON}.`;
}

const run = (command, args, cwd) =>
  promisify(execFile)(command, args, { cwd, env: { ...process.env, LC_ALL: "C" } }).catch((error) => {
    throw new SandboxError(`${command} could not fetch or unpack OpenStack:\n${error.stderr || error.message}`);
  });

/** Only what this machine lacks is fetched, with package lists of its own: the system's may be empty or stale. */
async function unpack(root) {
  console.error(`Unpacking OpenStack from Debian's packages into ${root}\nThis happens once and takes about 0.5 GB.`);
  const work = join(root, "apt");
  for (const name of ["lists", "archives"]) mkdirSync(join(work, name, "partial"), { recursive: true });
  const options = [`Dir::State::lists=${work}/lists`, `Dir::Cache=${work}`, "Debug::NoLocking=1", "Acquire::Retries=3"];
  const apt = (...args) => run("apt-get", [...options.flatMap((option) => ["-o", option]), ...args], work);
  // A source that has nothing to do with OpenStack may be out of reach.
  const updateError = await apt("update").then(
    () => undefined,
    (error) => error,
  );
  const wanted = SERVICES.map((name) => `python3-${name}`);
  const { stdout } = await apt("install", "--simulate", "--no-install-recommends", ...wanted).catch((error) => {
    throw updateError ?? error;
  });
  const lacking = [...stdout.matchAll(/^Inst (\S+)/gm)].map(([, name]) => name).filter((name) => !UNUSED.test(name));
  if (lacking.length > 0) await apt("download", ...lacking);
  const debs = readdirSync(work).filter((name) => name.endsWith(".deb"));
  const inTurn = pLimit(2);
  await Promise.all(debs.map((deb) => inTurn(() => run("dpkg-deb", ["--extract", deb, root], work))));
  rmSync(work, { recursive: true });
}

/** Gives the environment in which Python finds the services. */
export async function installPackages() {
  const whyNot = whyNoOpenStack();
  if (whyNot) throw new SandboxError(whyNot);
  const [root] = await Promise.all([
    makeOnce(cacheFolder("openstack-packages", [SERVICES, UNUSED]), unpack),
    OPENSTACK_PROVIDER.install(),
  ]);
  return {
    PATH: "/usr/bin:/bin",
    PYTHONPATH: join(root, "usr/lib/python3/dist-packages"),
    LD_LIBRARY_PATH: join(root, `usr/lib/${machine()}-linux-gnu`),
    // Where stevedore keeps its index of entry points.
    XDG_CACHE_HOME: join(root, "cache"),
    PYTHONWARNINGS: "ignore",
    EVENTLET_NO_GREENDNS: "yes",
  };
}
