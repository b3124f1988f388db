// An editor's end of the built language server.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { cli } from "../../../scripts/project.mjs";

const HOVER_PAUSE_MS = 5;

export async function startServer() {
  const server = spawn(process.execPath, [cli, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createMessageConnection(server.stdout, server.stdin);
  connection.listen();
  await connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
  const ask = (name, params) => connection.sendRequest(`lakescope/${name}`, params);

  /** `hovers` holds a function for each key in the file, which hovers over it. */
  async function open(file) {
    const [textDocument, text] = [{ uri: pathToFileURL(file).href }, readFileSync(file, "utf8")];
    await connection.sendNotification("textDocument/didOpen", {
      textDocument: { ...textDocument, languageId: "json", version: 1, text },
    });
    const positions = text
      .split("\n")
      .flatMap((content, line) =>
        [...content.matchAll(/"[\w-]+":/g)].map(({ index }) => ({ line, character: index + 1 })),
      );
    return {
      hovers: positions.map(
        (position) => () => connection.sendRequest("textDocument/hover", { textDocument, position }),
      ),
      close: () => connection.sendNotification("textDocument/didClose", { textDocument }),
    };
  }

  /** A process's peak memory is counted only if its parent sees it end, so the table process goes first. */
  async function stop() {
    const workers = () =>
      execFileSync("ps", ["-A", "-o", "ppid=,pid="], { encoding: "utf8" })
        .split("\n")
        .map((line) => line.trim().split(/\s+/).map(Number))
        .flatMap(([parent, id]) => (parent === server.pid ? [id] : []));
    for (const id of workers()) process.kill(id);
    while (workers().length > 0) await sleep(50);
    await connection.sendRequest("shutdown");
    await Promise.all([once(server, "exit"), connection.sendNotification("exit")]);
    connection.dispose();
  }

  return { ask, open, stop };
}

/** Hovers over one key after another until `work` is done, and gives the 95th percentile of the waits. */
export async function hoverDuring({ hovers }, work) {
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  const waits = [];
  while (!isDone) {
    const started = performance.now();
    await hovers[waits.length % hovers.length]();
    waits.push((performance.now() - started) / 1000);
    await sleep(HOVER_PAUSE_MS);
  }
  waits.sort((a, b) => a - b);
  return { result: await done, samples: waits.length, seconds: waits[Math.floor(waits.length * 0.95)] };
}

/** How many keys have a hover. Asking also warms the server up. */
export async function explainedKeys({ hovers }, laps = 1) {
  let count = 0;
  for (let lap = 0; lap < laps; lap++) for (const hover of hovers) count += Number((await hover()) !== null);
  return count / laps;
}
