// An HTTP proxy on 127.0.0.1, in front of one test server. It counts what passes, and injects faults.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";

/**
 * `inject(matches, fault, times = 1)` applies a fault to the next requests for which `matches({ method, url, headers,
 * body })` holds. A fault is any of:
 * - `{ status, body?, headers? }`: answer so, without passing the request on; with `forward: true`, after passing it on;
 * - `{ drop: "request" }`: hang up without passing it on; `{ drop: "reply" }`: pass it on, then hang up;
 * - `{ cut: true }`: send half of the reply's body, then hang up;
 * - `{ stall: true }`: never answer;
 * - `{ before }`: await `before(request)`, which may change the request, and then go on.
 * `ca` is the certificate of a target that speaks TLS.
 * It returns an object whose `hits` counts the requests that it was applied to.
 */
export async function startProxy(target, { ca } = {}) {
  const { protocol, hostname, port } = new URL(target);
  const client = protocol === "https:" ? https : http;
  const agent = new client.Agent({ keepAlive: true, ca });
  /** Each has `method`, `url`, `headers` and `body`, and once answered `status` and `replyBytes`. */
  const requests = [];
  let rules = [];

  async function forward({ method, url, headers, body }) {
    // The Host header goes on as it came, because signatures cover it.
    const outgoing = client.request({ hostname, port, method, path: url, headers, agent });
    // A server that refuses a request may hang up before all of it is sent.
    outgoing.on("error", () => undefined).end(body);
    const [reply] = await once(outgoing, "response");
    return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
  }

  async function serve(incoming, response) {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await buffer(incoming), status: undefined, replyBytes: 0 };
    requests.push(request);
    const rule = rules.find(({ matches, hits, times }) => hits < times && matches(request));
    if (rule !== undefined) rule.hits++;
    const fault = rule?.fault ?? {};
    await fault.before?.(request);
    if (fault.stall) return;
    if (fault.drop === "request") return response.destroy();

    const real = fault.status === undefined || fault.forward ? await forward(request) : undefined;
    if (fault.drop === "reply") return response.destroy();
    const reply = fault.status === undefined ? real : { ...fault, body: Buffer.from(fault.body ?? "") };
    const sent = fault.cut ? reply.body.subarray(0, reply.body.length >> 1) : reply.body;
    Object.assign(request, { status: reply.status, replyBytes: sent.length });
    response.writeHead(reply.status, reply.headers);
    if (fault.cut) response.write(sent, () => response.destroy());
    else response.end(sent);
  }

  const server = http.createServer((incoming, response) =>
    serve(incoming, response).catch(() => response.destroy()),
  );
  // Closing an idle connection just as a client reuses it would be a fault that no test asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    requests,
    replyBytes: () => requests.reduce((sum, { replyBytes }) => sum + replyBytes, 0),
    inject(matches, fault, times = 1) {
      const rule = { matches, fault, times, hits: 0 };
      rules.push(rule);
      return rule;
    },
    /** Forgets the faults and the requests so far. */
    reset() {
      rules = [];
      requests.length = 0;
    },
    async stop() {
      agent.destroy();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
