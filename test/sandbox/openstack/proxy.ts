// Stands in front of the real services and passes everything through. Tests use it to see calls and to inject faults.
import { EventEmitter, once } from "node:events";
import { createServer, request as send } from "node:http";
import { buffer } from "node:stream/consumers";
import { ENDPOINTS } from "./api.js";

const PAGED = /^\/v2(\.0)?\/(lbaas\/)?(?!extensions)[a-z-]+$|\/(servers|volumes|snapshots)\/detail$/;
const isLogin = ({ method, path }) => method === "POST" && path === "/v3/auth/tokens";
const matches = (wanted, text) => wanted === undefined || (wanted.test ? wanted.test(text) : wanted === text);

/** One project's calls, and what is done to them. Projects do not disturb each other. */
class Traffic {
  /** `{ method, service, path, query, body, agent, byProvider, token, status }`. `service` reads like `neutron`. */
  calls = [];
  /**
   * `{ method?, service?, path?, when?, times?, first?, status?, body?, drop?, dropReply?, tokenSeconds? }`. `path` is a text or a
   * pattern, and `when` and `first` get the call. `first` runs before the call goes on. With a `status` the service is
   * not asked, and with `dropReply` it is. `tokenSeconds` has Keystone issue a short-lived token.
   */
  faults = [];
  /** Caps every page, as an operator may. */
  pageSize = undefined;
  /** Services that the catalog leaves out. */
  hidden = [];
  tokens = [];

  takeFault(call) {
    const applies = (fault) => ["method", "service", "path"].every((key) => matches(fault[key], call[key]));
    const fault = this.faults.find((each) => each.times !== 0 && applies(each) && (each.when?.(call) ?? true));
    if (fault?.times) fault.times--;
    return fault;
  }
}

function parseCall(service, request, content) {
  const { method, headers } = request;
  const { pathname: path, searchParams: query } = new URL(request.url, "http://127.0.0.1");
  const agent = headers["user-agent"] ?? "";
  const body = content.length > 0 && /json/.test(headers["content-type"]) ? JSON.parse(content) : undefined;
  const [byProvider, token] = [/terraform/i.test(agent), headers["x-auth-token"]];
  return { method, service, path, query, body, agent, byProvider, token, status: undefined };
}

/** Emits "call" with the project's name, the call and the reply's body, for each call that succeeds. */
export class OpenStackProxy extends EventEmitter {
  /** The public address of each service. */
  urls = {};
  private servers = [];
  private traffic = new Map();
  /** By a token, or by the id of a project or of an application credential. */
  private projects = new Map();

  constructor(private upstream) {
    super();
    this.setMaxListeners(0);
  }

  async start() {
    for (const service of Object.keys(this.upstream)) {
      const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
        this.handle(service, request, response).catch((error) => response.writeHead(502).end(String(error)));
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      this.servers.push(server);
      this.urls[service] = `http://127.0.0.1:${server.address().port}`;
    }
    return this;
  }

  stop() {
    for (const server of this.servers) server.close().closeAllConnections();
  }

  /** Calls that name no known project are under `undefined`. */
  of(project) {
    if (!this.traffic.has(project)) this.traffic.set(project, new Traffic());
    return this.traffic.get(project);
  }

  /** From now on, a call that carries this id or token counts as that project's. */
  attribute(key, project) {
    this.projects.set(key, project);
  }

  private projectOf({ token, body }) {
    const { scope, identity } = body?.auth ?? {};
    const key = scope?.project?.id ?? identity?.application_credential?.id ?? identity?.token?.id ?? token;
    return scope?.project?.name ?? this.projects.get(key);
  }

  private async handle(service, request, response) {
    const content = await buffer(request);
    const call = parseCall(service, request, content);
    const project = this.projectOf(call);
    const traffic = this.of(project);
    traffic.calls.push(call);
    const fault = traffic.takeFault(call);
    await fault?.first?.(call);
    if (fault?.drop) return void request.socket.destroy();

    const { status, headers, body } = fault?.status
      ? { headers: { "content-type": "application/json" }, ...fault }
      : await this.forward(request, content, call, { pageSize: traffic.pageSize, tokenSeconds: fault?.tokenSeconds });
    call.status = status;
    if (status < 300 && service === "keystone") this.editCatalog(call, headers, body);
    if (status < 300) this.emit("call", project, call, body);
    if (fault?.dropReply) return void request.socket.destroy();
    response.writeHead(status, headers).end(typeof body === "object" ? JSON.stringify(body) : body);
  }

  private editCatalog(call, headers, body) {
    const project = body?.token?.project?.name ?? this.projectOf(call);
    const { hidden, tokens } = this.of(project);
    if (isLogin(call)) {
      this.attribute(headers["x-subject-token"], project);
      tokens.push(headers["x-subject-token"]);
    }
    const holder = body?.token ?? body;
    const isShown = ({ type }) => !hidden.some((name) => ENDPOINTS[name].type === type);
    if (holder?.catalog) holder.catalog = holder.catalog.filter(isShown);
  }

  private async forward(request, content, { method, service, path, query }, { pageSize, tokenSeconds }) {
    const capped = new URLSearchParams(query);
    capped.set("limit", String(Math.min(pageSize, Number(query.get("limit")) || Infinity)));
    const target = pageSize && method === "GET" && PAGED.test(path) ? `${path}?${capped}` : request.url;
    // The Host header stays, so that the links in a reply lead back here.
    const { "transfer-encoding": _chunked, "accept-encoding": _compressed, ...given } = request.headers;
    const headers = { ...given, "content-length": content.length };
    if (tokenSeconds) headers["x-sandbox-token-seconds"] = tokenSeconds;
    const sent = send(this.upstream[service] + target, { method, headers, agent: false }).end(content);
    const [reply] = await once(sent, "response");
    const text = (await buffer(reply)).toString();
    const { "content-length": _length, connection: _connection, ...kept } = reply.headers;
    const isJson = text && /json/.test(kept["content-type"]);
    return { status: reply.statusCode, headers: kept, body: isJson ? JSON.parse(text) : text };
  }
}
