// The services of one region.
import pLimit from "p-limit";
import { Failure } from "../../model/errors.js";
import type { Place } from "../../model/facts.js";
import { asList, textAt, valueAt } from "../../model/values.js";
import { type Reply, type Request, failureOf } from "./http.js";
import type { Identity, Service } from "./identity.js";

const MOST_CALLS_AT_ONCE = 8;
/** The first version whose servers have tags. */
const COMPUTE_VERSION = { "x-openstack-nova-api-version": "2.26" };

export type Query = [string, string][];

export interface Collection {
  readonly service: Service;
  readonly path: string;
  /** Its key in a reply. */
  readonly key: string;
  /** A 404 means that there are none: it is an extension, or belongs to something that may be gone. */
  readonly mayBeAbsent?: boolean;
}

export class Session {
  private readonly limit = pLimit(MOST_CALLS_AT_ONCE);

  constructor(
    readonly identity: Identity,
    readonly place: Place,
  ) {}

  async offers(service: Service): Promise<boolean> {
    return (await this.identity.endpoint(service, this.place.region)) !== undefined;
  }

  /** Every page, or it rejects. A service that the cloud does not offer has nothing. */
  async list<Item extends { id: string }>(
    { service, path, key, mayBeAbsent }: Collection,
    query: Query = [],
  ): Promise<Item[]> {
    if (!(await this.offers(service))) return [];
    const doing = `listing ${key.replace("_", " ")}`;
    const items = new Map<string, Item>();
    const markers = new Set<string | null>();
    for (let paging: Query = []; ;) {
      const search = new URLSearchParams([...query, ...paging]).toString();
      const reply = await this.send(service, { method: "GET", url: search ? `${path}?${search}` : path }, doing);
      if (reply.status === 404 && mayBeAbsent && markers.size === 0) return [];
      const page = valueAt(reply.body, key);
      if (reply.status !== 200 || !Array.isArray(page)) {
        const failure = failureOf(reply, doing);
        // The item that the marker names has gone meanwhile.
        throw markers.size > 0 && failure.kind === "fatal" ? new Failure("transient", failure.message) : failure;
      }
      for (const item of page as Item[]) items.set(item.id, item);

      // Octavia's link drops the filters, and any link may name a host behind a proxy. So only its marker is used.
      const link = asList(valueAt(reply.body, `${key}_links`)).find((each) => textAt(each, "rel") === "next");
      if (!link || page.length === 0) return [...items.values()];
      const next = new URLSearchParams(textAt(link, "href")?.split("?")[1]);
      if (!next.get("marker") || markers.has(next.get("marker")))
        throw new Failure("transient", `${doing}: its pages do not end`);
      markers.add(next.get("marker"));
      paging = [...next].filter(([name]) => name === "marker" || name === "limit");
    }
  }

  /** Gives the reply's body, or undefined if there is no such thing. */
  async call(service: Service, request: Request, doing: string): Promise<unknown> {
    const reply = await this.send(service, request, doing);
    if (reply.status >= 300 && reply.status !== 404) throw failureOf(reply, doing);
    return reply.status === 404 ? undefined : (reply.body ?? {});
  }

  private async send(service: Service, request: Request, doing: string): Promise<Reply> {
    const endpoint = await this.identity.endpoint(service, this.place.region);
    if (!endpoint) throw new Failure("fatal", `${doing}: the cloud offers no ${service} service`);
    const headers = { ...request.headers, ...(service === "compute" && COMPUTE_VERSION) };
    return this.limit(() => this.identity.send({ ...request, headers, url: endpoint + request.url }, doing));
  }
}
