// A minimal client for the sandbox's API server. It loads far faster than the official one, and lets tests
// look at the cluster by another path than the product's.
import { execFileSync } from "node:child_process";
import { request } from "node:https";
import { json, text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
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
  private headers = {};

  constructor(kubeconfig) {
    const config = parse(kubeconfig);
    const { context } = config.contexts.find(({ name }) => name === config["current-context"]);
    this.cluster = config.clusters.find(({ name }) => name === context.cluster).cluster;
    this.token = tokenOf(config.users.find(({ name }) => name === context.user).user);
    if (new URL(this.cluster.server).hostname !== "127.0.0.1") throw new Error("only a loopback API server is allowed");
  }

  /** The same API, with the rights of another user. */
  as(user) {
    return Object.assign(Object.create(this), { headers: { "impersonate-user": user } });
  }

  /** Gives null for 404. */
  async call(method, path, body = undefined, type = "application/json") {
    const text = body && JSON.stringify(body);
    const ca = Buffer.from(this.cluster["certificate-authority-data"], "base64");
    const headers = {
      authorization: `Bearer ${this.token}`,
      "content-type": type,
      "user-agent": "sandbox",
      ...this.headers,
    };
    const response = await new Promise((resolve, reject) =>
      request(this.cluster.server + path, { method, ca, headers }, resolve)
        .on("error", reject)
        .end(text),
    );
    const reply = await (response.headers["content-type"]?.includes("json") ? json : readText)(response);
    if (response.statusCode === 404) return null;
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${reply.message ?? reply}`);
    return reply;
  }

  services() {
    return this.list("v1", "Service");
  }

  async list(apiVersion, kind, namespace = undefined) {
    const path = await this.pathOf({ apiVersion, kind, metadata: { namespace } });
    const items = (path && (await this.call("GET", path))?.items) ?? [];
    return items.map((item) => ({ apiVersion, kind, ...item }));
  }

  async get(object) {
    const path = await this.pathOf(object);
    return path && this.call("GET", path);
  }

  async apply(object) {
    // A kind is served a moment after its definition is made.
    for (let tries = 0; !(await this.pathOf(object)); tries++) {
      if (tries === 100) throw new Error(`the API server has no kind ${object.kind} in ${object.apiVersion}`);
      await sleep(200);
    }
    const path = `${await this.pathOf(object)}?fieldManager=sandbox&force=true`;
    const live = await this.call("PATCH", path, object, "application/apply-patch+yaml");
    if (!live) throw new Error(`cannot create ${object.metadata.name}: its namespace does not exist`);
    return live;
  }

  async patch(object, change, subresource = "") {
    return this.call("PATCH", (await this.pathOf(object)) + subresource, change, "application/merge-patch+json");
  }

  async delete(object) {
    const path = await this.pathOf(object);
    return path && this.call("DELETE", path);
  }

  /** Null for a kind that is not served. Without a name, it is the path of a list. */
  private async pathOf({ apiVersion, kind, metadata }) {
    const base = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    if (!this.kinds.has(base + kind)) {
      const served = (await this.call("GET", base))?.resources.find((r) => r.kind === kind && !r.name.includes("/"));
      if (!served) return null;
      this.kinds.set(base + kind, served);
    }
    const { name: plural, namespaced } = this.kinds.get(base + kind);
    const namespace = namespaced && (metadata.namespace ?? (metadata.name && "default"));
    return [base, namespace && `namespaces/${namespace}`, plural, metadata.name].filter(Boolean).join("/");
  }
}
