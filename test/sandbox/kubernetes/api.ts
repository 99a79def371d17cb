// A minimal client for the sandbox's API server. It loads far faster than the official one, and lets tests
// look at the cluster by another path than the product's.
import { execFileSync } from "node:child_process";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { parse } from "yaml";

function tokenOf({ token, exec }) {
  if (!exec) return token;
  const env = { ...process.env, ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])) };
  return JSON.parse(execFileSync(exec.command, exec.args ?? [], { env, encoding: "utf8" })).status.token;
}

export class KubeApi {
  private cluster;
  private token;
  private kinds = new Map();

  constructor(kubeconfig) {
    const config = parse(kubeconfig);
    const { context } = config.contexts.find(({ name }) => name === config["current-context"]);
    this.cluster = config.clusters.find(({ name }) => name === context.cluster).cluster;
    this.token = tokenOf(config.users.find(({ name }) => name === context.user).user);
    if (new URL(this.cluster.server).hostname !== "127.0.0.1") throw new Error("only a loopback API server is allowed");
  }

  /** Gives null for 404. */
  async call(method, path, body = undefined, type = "application/json") {
    const text = body && JSON.stringify(body);
    const ca = Buffer.from(this.cluster["certificate-authority-data"], "base64");
    const headers = { authorization: `Bearer ${this.token}`, "content-type": type };
    const response = await new Promise((resolve, reject) =>
      request(this.cluster.server + path, { method, ca, headers }, resolve)
        .on("error", reject)
        .end(text),
    );
    const reply = await json(response);
    if (response.statusCode === 404) return null;
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${reply.message}`);
    return reply;
  }

  async services() {
    const { items } = await this.call("GET", "/api/v1/services");
    return items.map((item) => ({ apiVersion: "v1", kind: "Service", ...item }));
  }

  async get(object) {
    return this.call("GET", await this.pathOf(object));
  }

  async apply(object) {
    const path = `${await this.pathOf(object)}?fieldManager=sandbox&force=true`;
    const live = await this.call("PATCH", path, object, "application/apply-patch+yaml");
    if (!live) throw new Error(`cannot create ${object.metadata.name}: its namespace does not exist`);
    return live;
  }

  async patch(object, change, subresource = "") {
    return this.call("PATCH", (await this.pathOf(object)) + subresource, change, "application/merge-patch+json");
  }

  async delete(object) {
    return this.call("DELETE", await this.pathOf(object));
  }

  private async pathOf({ apiVersion, kind, metadata }) {
    const base = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    if (!this.kinds.has(base + kind)) {
      const served = (await this.call("GET", base))?.resources.find((r) => r.kind === kind && !r.name.includes("/"));
      if (!served) throw new Error(`the API server has no kind ${kind} in ${apiVersion}`);
      this.kinds.set(base + kind, served);
    }
    const { name: plural, namespaced } = this.kinds.get(base + kind);
    const scope = namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : "";
    return `${base}${scope}/${plural}/${metadata.name}`;
  }
}
