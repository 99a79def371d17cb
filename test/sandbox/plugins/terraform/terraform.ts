// Starts a Terraform provider binary and calls it over tfplugin5.
import { spawn } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

export interface Wire {
  msgpack: Uint8Array;
}
export interface Path {
  steps: { attribute?: string; mapKey?: string; index?: number }[];
}
export interface Diagnostic {
  severity: number;
  summary: string;
  detail: string;
  path: Path | null;
}
export interface Block {
  attributes: { name: string; type: Buffer; required: boolean; optional: boolean; computed: boolean }[];
  nested: { name: string; block: Block; nesting: number; maxItems: number }[];
}
export interface RawSchema {
  version: number;
  block: Block;
}
export interface Stored {
  state: Wire | null;
  private: Buffer;
}

/** Method name to [request, reply]; mirrors tfplugin5.proto. */
interface Methods {
  GetSchema: [
    object,
    { provider: RawSchema; resources: Record<string, RawSchema>; dataSources: Record<string, RawSchema> },
  ];
  PrepareProviderConfig: [{ config: Wire }, { value: Wire | null }];
  Configure: [{ terraformVersion: string; config: Wire }, object];
  ValidateResourceTypeConfig: [{ type: string; config: Wire }, object];
  PlanResourceChange: [
    { type: string; prior: Wire; proposed: Wire; config: Wire; private: Buffer },
    { planned: Wire; requiresReplace: Path[]; private: Buffer },
  ];
  ApplyResourceChange: [{ type: string; prior: Wire; planned: Wire; config: Wire; private: Buffer }, Stored];
  ReadResource: [{ type: string } & Stored, Stored];
  ImportResourceState: [{ type: string; id: string }, { imported: ({ type: string } & Stored)[] }];
  ReadDataSource: [{ type: string; config: Wire }, { value: Wire }];
}
type Reply<M extends keyof Methods> = Methods[M][1] & { diagnostics?: Diagnostic[] };

export const errorsOf = (reply: { diagnostics?: Diagnostic[] }) =>
  (reply.diagnostics ?? []).filter((d) => d.severity === 1);
export const describe = (d: Diagnostic) => (d.detail ? `${d.summary}: ${d.detail}` : d.summary);

/** Finds terraform-provider-NAME at any depth among the installed tools. */
export function findBinary(name: string, tools: string): string {
  const root = join(tools, "plugins");
  const pattern = new RegExp(`^terraform-provider-${name}(_v.*)?$`);
  const hit = readdirSync(root, { recursive: true, encoding: "utf8" }).find((p) => pattern.test(basename(p)));
  if (!hit) throw new Error(`no terraform-provider-${name} under ${root}`);
  return join(root, hit);
}

export class Terraform {
  private constructor(
    private client: InstanceType<grpc.ServiceClientConstructor>,
    private stderr: () => string,
    readonly stop: () => void,
  ) {}

  static async start(binary: string): Promise<Terraform> {
    const child = spawn(binary, [], {
      stdio: ["ignore", "pipe", "pipe"],
      env: {
        TF_LOG_SDK: "off", // a provider logs at trace level unless told otherwise
        TF_LOG_PROVIDER_AWS: "off",
        ...process.env,
        // The protocol's public handshake constant, the same for every provider.
        TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
        PLUGIN_PROTOCOL_VERSIONS: "5",
      },
    });
    let tail = "";
    child.stderr.on("data", (chunk) => (tail = (tail + chunk).slice(-4000)));
    process.once("exit", () => child.kill("SIGKILL"));
    const handshake = await new Promise<string>((resolve, reject) => {
      createInterface(child.stdout).once("line", resolve);
      child.once("error", reject).once("exit", (code) => reject(new Error(`${binary} exited with ${code}: ${tail}`)));
    });
    const [, , network, address] = handshake.split("|"); // 1|5|unix|SOCKET|grpc|
    const definition = loadSync(fileURLToPath(new URL("tfplugin5.proto", import.meta.url)), {
      longs: Number,
      defaults: true,
    });
    const Client = grpc.makeClientConstructor(definition["tfplugin5.Provider"] as grpc.ServiceDefinition, "Provider");
    const client = new Client(network === "unix" ? `unix:${address}` : address, grpc.credentials.createInsecure(), {
      "grpc.max_receive_message_length": -1,
      "grpc.enable_http_proxy": 0,
      "grpc.client_idle_timeout_ms": 2 ** 31 - 1,
    });
    await new Promise<void>((resolve, reject) =>
      client.waitForReady(Date.now() + 30_000, (e) => (e ? reject(e) : resolve())),
    );
    if (network === "unix") rmSync(address); // the engine ends plugins with SIGKILL, so there is no later chance
    return new Terraform(
      client,
      () => tail,
      () => (client.close(), void child.kill("SIGKILL")),
    );
  }

  /** Returns the reply even when it carries error diagnostics. */
  attempt<M extends keyof Methods>(method: M, request: Methods[M][0]): Promise<Reply<M>> {
    return new Promise((resolve, reject) =>
      this.client[method](request, (error: Error | null, reply: Reply<M>) =>
        error ? reject(new Error(`${method}: ${error.message}\n${this.stderr()}`)) : resolve(reply),
      ),
    );
  }

  async call<M extends keyof Methods>(method: M, request: Methods[M][0]): Promise<Reply<M>> {
    const reply = await this.attempt(method, request);
    const errors = errorsOf(reply);
    if (errors.length) throw new Error(errors.map(describe).join("\n"));
    return reply;
  }
}
