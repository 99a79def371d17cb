// This repo's Pulumi project as the sandbox sees it: the same programs, with stack config of its own, so that the
// sandbox's passphrase and kubeconfig never mix with a real deployment's.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse, stringify } from "yaml";
import { NODE_BOOTSTRAP } from "./cloud-controller.js";
import { REPO, sdkVersion, usesOfficialPlugins } from "./environment.js";

export async function createProject({ dir, env, image, kubeconfig }) {
  const project = join(dir, "project");
  const pulumi = (...args) => promisify(execFile)("pulumi", [...args, "--non-interactive"], { cwd: project, env });
  mkdirSync(project);
  for (const name of ["stacks", "node_modules"]) symlinkSync(join(REPO, name), join(project, name));
  const { stackConfigDir, ...settings } = parse(readFileSync(join(REPO, "Pulumi.yaml"), "utf8"));
  writeFileSync(join(project, "Pulumi.yaml"), stringify(settings));

  const extraConfig = { shared: {}, dev: { image, nodeBootstrap: NODE_BOOTSTRAP } };
  for (const [stack, extra] of Object.entries(extraConfig)) {
    const file = `Pulumi.${stack}.yaml`;
    const config = { "aws:region": env.AWS_REGION, "aws:skipMetadataApiCheck": "true", ...extra };
    writeFileSync(join(project, file), stringify({ config }));
    await pulumi("stack", "init", stack, "--no-select");
  }
  await pulumi("config", "set", "--stack", "dev", "--secret", "kubeconfig", kubeconfig);

  for (const plugin of usesOfficialPlugins() ? ["aws", "kubernetes"] : []) {
    await pulumi("plugin", "install", "resource", plugin, sdkVersion(plugin));
  }
  return project;
}
