// The environment that points Pulumi, its plugins and the SDKs at one sandbox, and at nothing else.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { findOnPath } from "./processes.js";
import { OPENSTACK_PROVIDER } from "./tools.js";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
export const REGION = "us-east-1";
export const usesOfficialPlugins = () => process.env.SANDBOX_PLUGINS === "official";

const require = createRequire(import.meta.url);
/** Node's arguments for running TypeScript from any folder. */
export const TSX = ["--import", pathToFileURL(require.resolve("tsx")).href];

export const sdkVersion = (plugin) => require(join(REPO, "node_modules/@pulumi", plugin, "package.json")).version;

export const shellQuote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Fills a folder for PATH with what the user's own installation lacks. */
function writeCommands(bin, tools) {
  const command = (name, ...args) => {
    const line = [process.execPath, ...args].map(shellQuote).join(" ");
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
  };
  const plugin = (name, file) => command(name, ...TSX, join(REPO, "test/sandbox/plugins", file));
  mkdirSync(bin);
  if (!usesOfficialPlugins()) {
    plugin("pulumi-resource-aws", "aws.ts");
    plugin("pulumi-resource-kubernetes", "kubernetes.ts");
    plugin("pulumi-resource-openstack", "openstack.ts");
  }
  if (!findOnPath("pulumi")) symlinkSync(join(tools, "bin/pulumi"), join(bin, "pulumi"));
  if (!findOnPath("pulumi-language-nodejs")) {
    plugin("pulumi-language-nodejs", "nodejs.ts");
    command("pulumi-analyzer-policy", require.resolve("@pulumi/pulumi/cmd/run-policy-pack"));
  }
}

/** The variables that one sandbox sets. `withSettings` lays them over an environment. */
export function createSettings({ dir, tools, awsEndpoint }) {
  writeCommands(join(dir, "bin"), tools);
  mkdirSync(join(dir, "backend"));
  return {
    PATH: join(dir, "bin"),
    SANDBOX_TOOLS: tools,
    SANDBOX_OPENSTACK_PROVIDER: OPENSTACK_PROVIDER.folder,
    AWS_ENDPOINT_URL: awsEndpoint,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: "sandbox",
    AWS_SECRET_ACCESS_KEY: "sandbox",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    KUBECONFIG: join(dir, "kubeconfig"),
    OS_CLIENT_CONFIG_FILE: join(dir, "clouds.yaml"),
    NO_PROXY: "127.0.0.1",
    CHECKPOINT_DISABLE: "1",
    PULUMI_BACKEND_URL: pathToFileURL(join(dir, "backend")).href,
    PULUMI_CONFIG_PASSPHRASE: "sandbox",
    PULUMI_HOME: usesOfficialPlugins() ? join(tools, "pulumi-home") : join(dir, "pulumi-home"),
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    XDG_STATE_HOME: join(dir, "state"),
  };
}

/** A profile, token or per-service endpoint of the caller's could lead past the sandbox to a real account. */
export const leadsElsewhere = (name) => /^(AWS_|PULUMI_|OS_|KUBE)/.test(name);

export function withSettings(settings, base = process.env) {
  const rest = Object.entries(base).filter(([name]) => !leadsElsewhere(name));
  return { ...Object.fromEntries(rest), ...settings, PATH: settings.PATH + delimiter + base.PATH };
}
