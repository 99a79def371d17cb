// Loads a kubeconfig as the Pulumi provider would.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { Failure } from "../../model/errors.js";

export interface KubeconfigSource {
  readonly text?: string;
  /** With neither text nor path, the caller's own kubeconfig. */
  readonly path?: string;
  readonly context?: string;
  readonly cluster?: string;
}

function filesOf(path: string | undefined, workDir: string): string[] {
  const list = path ?? (process.env.KUBECONFIG || join(homedir(), ".kube", "config"));
  const files = list.split(delimiter).filter(Boolean);
  return files
    .map((file) => resolve(workDir, file.replace(/^~(?=$|[/\\])/, homedir())))
    .filter((file) => existsSync(file));
}

function parsed(load: (config: KubeConfig) => void): KubeConfig {
  const config = new KubeConfig();
  try {
    load(config);
    return config;
  } catch {
    // The parser's message quotes the text around the fault, which may be a key.
    throw new Failure("forbidden", "the kubeconfig is not valid");
  }
}

/** The library's own default would fall back on localhost:8080, and let the last file win where kubectl lets the first. */
export function loadKubeconfig({ text, path, context, cluster }: KubeconfigSource, workDir: string): KubeConfig {
  const parts = text
    ? [parsed((config) => config.loadFromString(text))]
    : filesOf(path, workDir).map((file) => parsed((config) => config.loadFromFile(file)));
  const merged = new KubeConfig();
  if (parts.length === 0 && !path && process.env.KUBERNETES_SERVICE_HOST) {
    merged.loadFromCluster();
    return merged;
  }
  if (parts.length === 0) throw new Failure("forbidden", "the kubeconfig file does not exist");
  const currentContext = context ?? parts.map((part) => part.currentContext).find(Boolean) ?? "";
  merged.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts).map((each) => ({ ...each, cluster: cluster ?? each.cluster })),
    currentContext,
  });
  if (!merged.getCurrentCluster()) throw new Failure("forbidden", "the kubeconfig selects no cluster");
  return merged;
}
