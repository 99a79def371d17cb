// From options to a decision: read the state and teardown.yaml, observe, plan.
import { resolve } from "node:path";
import { ConfigFile } from "./adapters/config/file.js";
import { Journal } from "./adapters/journal.js";
import { observe } from "./adapters/observe.js";
import { findDrift } from "./adapters/pulumi/drift.js";
import { PulumiStack } from "./adapters/pulumi/stack.js";
import { readStateFiles } from "./adapters/pulumi/state-file.js";
import { requireFolder } from "./adapters/text-file.js";
import { choicesIn } from "./model/choices.js";
import { withConfig } from "./model/config.js";
import type { Decision } from "./model/decision.js";
import type { Facts } from "./model/facts.js";
import { type PlanOptions, type StackOptions, checkOptions } from "./model/options.js";
import { decide, findClusters, resourcesToCompare } from "./plan/index.js";

async function openProject(options: StackOptions) {
  checkOptions(options);
  const workDir = resolve(options.cwd ?? ".");
  requireFolder(workDir);
  return { workDir, file: await ConfigFile.open(workDir) };
}

/** A plan records only the caller's own choices, so that a saved one never outweighs a later teardown.yaml. */
const recording = (options: PlanOptions, decision: Decision): Decision => ({
  ...decision,
  plan: { ...decision.plan, choices: choicesIn(options) },
});

/** The stack and what its state and teardown.yaml say, with nothing else contacted. */
export async function openStack(options: PlanOptions) {
  const { workDir, file } = await openProject(options);
  const stack = await PulumiStack.open(options.stack!, workDir);
  const { name, resources, warnings } = stack;
  const { marks, operators } = file.config;
  const facts: Omit<Facts, "clusters"> = { stacks: [name], resources, marks, operators, warnings };
  return { workDir, file, stack, facts, settings: withConfig(options, file.config, resources) };
}

export async function prepareLive(options: PlanOptions) {
  const { workDir, file, stack, facts, settings } = await openStack(options);
  const { resources } = stack;
  const journal = new Journal(stack.files, resources);
  const clusters = findClusters(resources, settings, await journal.read());
  const toCompare = resourcesToCompare(resources, settings);
  const { live, ...access } = await observe(resources, clusters, { workDir, kubeconfig: settings.kubeconfig });
  const drift = await findDrift(stack, toCompare);
  const decision = decide({ ...facts, clusters, live: { ...live, drift } }, settings);
  return { file, stack, journal, access, decision: recording(options, decision) };
}

/** What state files and teardown.yaml say. */
export async function openFiles(options: PlanOptions) {
  const { file } = await openProject(options);
  const { marks, operators } = file.config;
  const facts: Omit<Facts, "clusters"> = { ...(await readStateFiles(options.state!)), marks, operators };
  return { file, facts, settings: withConfig(options, file.config, facts.resources) };
}

export async function prepareFromFiles(options: PlanOptions) {
  const { file, facts, settings } = await openFiles(options);
  const clusters = findClusters(facts.resources, settings);
  return { file, decision: recording(options, decide({ ...facts, clusters }, settings)) };
}
