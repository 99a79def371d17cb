// The SDK's program runner for the tests, at a quarter of the cost of starting it under tsx. The program is compiled
// first, and a provider SDK's hundreds of modules load on first use. It is meant to run as a bundle.
import { existsSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import sdk from "@pulumi/pulumi";
import { REPO } from "../repo.js";

const PROVIDER_SDK = /@pulumi\/(aws|kubernetes|openstack)\/index\.js$/;

const onFirstUse = (load) => new Proxy({}, { get: (_nothing, key) => key === "__esModule" || load()[key] });

function shareAndDeferModules() {
  const load = Module._load;
  Module._load = (request, parent, ...rest) => {
    if (request === "@pulumi/pulumi") return sdk;
    if (request === "@pulumi/pulumi/runtime") return sdk.runtime;
    const isPart = PROVIDER_SDK.test(parent?.filename) && existsSync(join(parent.path, request, "index.js"));
    return isPart ? onFirstUse(() => load(request, parent, ...rest)) : load(request, parent, ...rest);
  };
}

async function compile(entry) {
  const folder = mkdtempSync(join(tmpdir(), "teardown-program-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  symlinkSync(join(REPO, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), "{}");
  const esbuild = createRequire(import.meta.url)("esbuild");
  const outfile = join(folder, "program.cjs");
  await esbuild.build({
    ...{ entryPoints: [entry], outfile, bundle: true, packages: "external", platform: "node", sourcemap: "inline" },
    footer: { js: "module.exports = module.exports.default ?? module.exports;" },
  });
  return outfile;
}

process.argv.push(await compile(resolve(process.argv[process.argv.indexOf("--pwd") + 1], process.argv.pop())));
shareAndDeferModules();
await import("@pulumi/pulumi/cmd/run/index.js");
