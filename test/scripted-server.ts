// Stand-in for an API, for the replies that no working service gives on request.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** The ways in which a network or a gateway spoils a reply whose `body` is given. */
export const SPOILED = {
  "a dropped connection": () => (response) => response.socket.destroy(),
  "a body that breaks off": (body) => (response) =>
    response.writeHead(200, { "content-length": body.length }).write(body.slice(0, 20), () => response.destroy()),
  "half a body": (body) => [200, body.slice(0, body.length / 2)],
  "an empty body": () => [200, ""],
  "a gateway's page": () => [200, "<html><body>Please sign in</body></html>"],
  "a gateway's 404": () => [404, "default backend - 404"],
  "a gateway's 502": () => [502, "<html><body>Bad Gateway<hr></body></html>"],
};

/** `answer` gets `{ method, url, headers, body }`, and gives `[status, body, headers]` or a function of the response. */
export async function scriptedServer(t, answer) {
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { method, url, headers } = request;
    const reply = await answer({ method, url, headers, body: await text(request) });
    if (typeof reply === "function") return reply(response);
    const [status, body, more] = reply;
    response.writeHead(status, more).end(typeof body === "object" ? JSON.stringify(body) : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
