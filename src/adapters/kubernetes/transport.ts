// Requests to one API server. The official client logs in; its typed calls cannot ask for any kind, or for metadata alone.
import { spawn } from "node:child_process";
import { type Agent, type IncomingMessage, request as plainRequest } from "node:http";
import { type RequestOptions, request as tlsRequest } from "node:https";
import { text } from "node:stream/consumers";
import type { KubeConfig } from "@kubernetes/client-node";
import pLimit from "p-limit";
import { Failure, messageOf } from "../../model/errors.js";
import { textAt } from "../../model/values.js";

const REQUEST_TIMEOUT_MS = 15_000;
/** A credential plugin is run at most this often, unless its token is turned down. */
const LOGIN_FRESH_MS = 60_000;
const MOST_REQUESTS_AT_ONCE = 24;
const NO_ANSWER = /^(ECONN\w+|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN|EPIPE|ABORT_ERR)$/;

export interface Request {
  readonly method?: "GET" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly accept?: string;
  readonly body?: unknown;
  /** The permission that it takes, such as `list services`. */
  readonly needs?: string;
}

export interface Reply {
  readonly status: number;
  readonly json: unknown;
}

/** A credential plugin that waits for a person would hang the run, and the client has no setting against it. */
function limitLogins(config: KubeConfig, timeout: number): void {
  const { authenticators } = config as unknown as { authenticators: { execFn?: unknown }[] };
  for (const authenticator of authenticators.filter((each) => each.execFn)) {
    authenticator.execFn = (command: string, args: string[] | null, options: object) =>
      spawn(command, args ?? [], { ...options, timeout, stdio: ["ignore", "pipe", "pipe"] });
  }
}

export function parsed(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

export class Transport {
  readonly server: string;
  private readonly url: URL;
  private readonly limit = pLimit(MOST_REQUESTS_AT_ONCE);
  private login?: { options: Promise<RequestOptions>; at: number };

  constructor(
    private readonly config: KubeConfig,
    loginTimeoutMs: number,
  ) {
    limitLogins(config, loginTimeoutMs);
    this.server = config.getCurrentCluster()!.server.replace(/\/\/[^/]*@/, "//");
    if (!URL.canParse(this.server)) throw new Failure("forbidden", "the kubeconfig's server is not a URL");
    this.url = new URL(this.server);
  }

  /** Rejects unless the status is a success, or one of those `expected`. */
  async send(request: Request, expected: readonly number[] = []): Promise<Reply> {
    const reply = await this.limit(async () => {
      const response = await this.open(request);
      const body = await text(response).catch((error: unknown) => Promise.reject(this.noAnswer(error)));
      return { status: response.statusCode!, json: parsed(body) };
    });
    if (reply.status >= 300 && !expected.includes(reply.status)) throw this.refusal(request, reply);
    return reply;
  }

  /** Without a signal, the request has a time limit. */
  async open(request: Request, signal?: AbortSignal): Promise<IncomingMessage> {
    const earlier = this.login;
    // A kept connection may have been closed, and a kept token may have run out.
    const first = await this.start(request, signal).catch((error: unknown) => {
      if (!earlier || textAt(error, "code") !== "ECONNRESET") throw this.noAnswer(error);
    });
    if (first && !(earlier && first.statusCode === 401)) return first;
    first?.resume();
    if (first && this.login === earlier) this.login = undefined;
    return this.start(request, signal).catch((error: unknown) => Promise.reject(this.noAnswer(error)));
  }

  refusal({ needs }: Request, { status, json }: Reply): Failure {
    if (status === 403 && needs && /cannot \w+ resource/.test(textAt(json, "message") ?? "")) {
      const message = `the credentials for ${this.server} lack the permission to ${needs}`;
      return new Failure("forbidden", message, "Grant it, and run again.");
    }
    const said = status === 401 ? undefined : textAt(json, "message")?.slice(0, 400);
    const message = `${this.server} answered with status ${status}${said ? `: ${said}` : ""}`;
    const webhook = /failed calling webhook "([^"]+)"/.exec(said ?? "")?.[1];
    const remedy = webhook && `Bring webhook ${webhook} back, or delete the configuration that names it.`;
    return new Failure(status >= 500 || [409, 410, 429].includes(status) ? "transient" : "forbidden", message, remedy);
  }

  /** `transient` is no answer. Anything else, such as a wrong certificate, may come from a cluster that is alive. */
  noAnswer(error: unknown): Failure {
    const code = textAt(error, "code");
    if (code && NO_ANSWER.test(code))
      return new Failure("transient", `${this.server} did not answer${code === "ABORT_ERR" ? "" : `: ${code}`}`);
    const cause = messageOf(error).trim().split("\n")[0] || "its credential plugin gave no answer";
    return new Failure("forbidden", `cannot log in to ${this.server}: ${cause}`);
  }

  private async start({ method = "GET", path, query = {}, accept, body }: Request, signal?: AbortSignal) {
    const login = await this.credentials();
    const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
    const payload = body === undefined ? "" : JSON.stringify(body);
    const options: RequestOptions = {
      ...login,
      method,
      path: this.url.pathname.replace(/\/$/, "") + path + (search.size > 0 ? `?${search.toString()}` : ""),
      signal: signal ?? AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      headers: {
        ...(login.headers as Record<string, string>),
        accept: accept ?? "application/json",
        "user-agent": "cluster-teardown",
        "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
        "content-length": Buffer.byteLength(payload),
      },
    };
    const request = this.url.protocol === "http:" ? plainRequest : tlsRequest;
    return new Promise<IncomingMessage>((resolve, reject) =>
      request(this.url, options, resolve).on("error", reject).end(payload),
    );
  }

  private credentials(): Promise<RequestOptions> {
    if (this.login && Date.now() - this.login.at < LOGIN_FRESH_MS) return this.login.options;
    const options: RequestOptions = {};
    const applied = this.config.applyToHTTPSOptions(options).then(() => {
      Object.assign(options.agent as Agent, { keepAlive: true });
      return options;
    });
    this.login = { options: applied, at: Date.now() };
    return applied;
  }
}
