// Settings in a made-up home and workspace, and a server that notes what reaches it.
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { localStorage } from "../../format/storage/local/local";
import { Connections } from "../../server/connections/connections";
import { contentsOf, entryOf } from "../../server/connections/listing";
import { TableService } from "../../server/service/service";
import { signal, temporaryFolder } from "./tables";

export const SECRET = "s3cr3t-of-the-user";
export const USER_FILE = "home/.config/lakescope/lakescope.json";
export const WORKSPACE_FILE = "work/lakescope.json";

/** A home and a workspace. A file that is not text is a settings file's connections. */
export function surroundings(files = {}, rest = {}) {
  const root = temporaryFolder();
  for (const folder of ["home", "work"]) mkdirSync(path.join(root, folder));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(
      path.join(root, name),
      typeof content === "string" ? content : JSON.stringify({ connections: content }),
    );
  }
  const given = {
    storage: localStorage,
    isTrusted: true,
    folders: [`${root}/work`],
    home: `${root}/home`,
    variables: {},
    ...rest,
  };
  const connections = new Connections(given);
  onTestFinished(() => connections[Symbol.asyncDispose]());
  return {
    root,
    given,
    connections,
    service: new TableService(localStorage, connections),
    entries: async () => (await connections.all()).map(entryOf),
    list: async (name) => contentsOf(await connections.named(name), [], signal),
    read: (name) => readFileSync(path.join(root, name), "utf8"),
  };
}

/** An empty catalog that notes what it is sent. `answer` may give a status and a body for a request. */
export async function listener(answer = () => undefined) {
  const heard = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    heard.push({ method, url, headers, authorization: headers.authorization, body: await text(request) });
    const [status, body] = answer(request) ?? [200, { defaults: {}, overrides: {}, namespaces: [] }];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { heard, uri: `http://127.0.0.1:${server.address().port}` };
}

export const failure = (promise) =>
  promise.then(
    () => "It did not fail.",
    ({ message, remedy }) => `${message} ${remedy}`,
  );
