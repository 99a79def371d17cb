// Installs the sandbox's programs from conda-forge into a cache, once.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Schemas } from "./plugins/terraform/schema.js";
import { findBinary } from "./plugins/terraform/terraform.js";
import { SandboxError, findOnPath, runAttached } from "./processes.js";

const PACKAGES = [
  "pulumi-core=3.125.0",
  "kubernetes-server=1.34.3",
  "etcd",
  "moto=5.1.22",
  "terraform-provider-aws=6.46.0",
];

/** Gives the folder that holds the tools. */
export async function installTools() {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cluster-teardown");
  const tools = join(cache, `tools-${createHash("sha256").update(PACKAGES.join()).digest("hex").slice(0, 8)}`);
  const complete = join(tools, ".complete");
  if (existsSync(complete)) return tools;

  const installer = ["micromamba", "mamba", "conda"].map((name) => findOnPath(name)).find(Boolean);
  if (!installer) {
    throw new SandboxError(
      "The sandbox needs micromamba, mamba or conda on PATH: install one (https://github.com/mamba-org/micromamba-releases) and run this again.",
    );
  }
  console.error(`Installing the sandbox's tools with ${basename(installer)} into ${tools}`);
  console.error(`This happens once and takes about 2.4 GB: ${PACKAGES.join(", ")}`);
  rmSync(tools, { recursive: true, force: true });
  mkdirSync(dirname(tools), { recursive: true });
  const args = ["create", "--yes", "--prefix", tools, "--override-channels", "--channel", "conda-forge", ...PACKAGES];
  const code = await runAttached(installer, args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (code !== 0)
    throw new SandboxError(`${basename(installer)} could not install the sandbox's tools (exit ${code}).`);
  console.error("Reading the AWS provider's schema");
  await Schemas.open(findBinary("aws", tools), tools);
  writeFileSync(complete, "");
  return tools;
}
