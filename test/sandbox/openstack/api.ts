// A minimal OpenStack client, so that tests look at the cloud by another path than the product's. It goes past the
// proxy: faults do not reach it, and it leaves no trace in the proxy's log.

/** By service: its type in the catalog, the path that the catalog gives, and what a client adds to that. */
export const ENDPOINTS = {
  keystone: { type: "identity", path: "/v3" },
  neutron: { type: "network", version: "/v2.0" },
  octavia: { type: "load-balancer", version: "/v2/lbaas" },
  placement: { type: "placement" },
  glance: { type: "image", version: "/v2" },
  nova: { type: "compute", path: "/v2.1" },
  cinder: { type: "volumev3", path: "/v3/%(project_id)s" },
};

/** "security-groups" gives "security_groups", and "servers/detail" gives "servers". */
const keyOf = (collection) =>
  collection
    .replace(/\/detail$/, "")
    .replace(/.*\//, "")
    .replaceAll("-", "_");

/** Gives null when a GET or a DELETE finds nothing. */
async function send(method, url, token, body) {
  const isFile = Buffer.isBuffer(body);
  const headers = {
    "content-type": `application/${isFile ? "octet-stream" : "json"}`,
    "x-openstack-nova-api-version": "2.60",
    ...(token && { "x-auth-token": token }),
  };
  const response = await fetch(url, { method, headers, body: isFile ? body : JSON.stringify(body) });
  const text = await response.text();
  if (response.status === 404 && ["GET", "DELETE"].includes(method)) return null;
  const { status } = response;
  if (!response.ok) throw Object.assign(new Error(`${method} ${url}: ${status} ${text}`), { status });
  return { body: JSON.parse(text || "{}"), token: response.headers.get("x-subject-token") };
}

function serviceAt(base, token) {
  const call = async (method, path, body = undefined) =>
    (await send(method, `${base}/${path}`, token, body))?.body ?? null;
  const inner = (reply) => reply && Object.values(reply)[0];
  const wrap = (collection, fields) => ({ [keyOf(collection).slice(0, -1)]: fields });
  return {
    /** Whole bodies, in and out. */
    call,
    list: async (collection, query = {}) =>
      (await call("GET", `${collection}?${new URLSearchParams(query)}`))[keyOf(collection)],
    get: async (collection, id) => inner(await call("GET", `${collection}/${id}`)),
    post: async (collection, fields) => inner(await call("POST", collection, wrap(collection, fields))),
    put: async (collection, id, fields) => inner(await call("PUT", `${collection}/${id}`, wrap(collection, fields))),
    delete: (collection, id, query = {}) => call("DELETE", `${collection}/${id}?${new URLSearchParams(query)}`),
  };
}

/** One client for each service, under its name. A user's password is its name. */
export async function logIn(urls, user, project = user) {
  const domain = { id: "default" };
  const identity = { methods: ["password"], password: { user: { name: user, password: user, domain } } };
  const auth = { identity, scope: { project: { name: project, domain } } };
  const { body, token } = await send("POST", `${urls.keystone}/v3/auth/tokens`, undefined, { auth });
  const projectId = body.token.project.id;
  const clients = Object.entries(ENDPOINTS).map(([name, { path = "", version = "" }]) => [
    name,
    serviceAt(urls[name] + path.replace("%(project_id)s", projectId) + version, token),
  ]);
  return { projectId, userId: body.token.user.id, token, ...Object.fromEntries(clients) };
}
