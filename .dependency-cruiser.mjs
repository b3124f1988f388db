// The layers that docs/architecture.md describes. scripts/layers.mjs fails on any import that breaks them, `import()`
// and imports of types included.

/** Lowest first. A folder imports only from earlier ones, and two that are listed together never import each other. */
const LAYERS = {
  format: [
    "base",
    "storage",
    "model",
    "codec",
    "sql",
    "engine",
    "common",
    "iceberg|delta",
    "tables",
    "catalogs",
    "features",
    "spark",
  ],
  server: ["protocol", "connections", "service", "lsp", "cli"],
};

const SOURCE = "^(client|server|format)/";

const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

function layerRules([top, layers]) {
  const placed = `^${top}/((${layers.join("|")})/|index\\.ts$)`;
  return [
    ...layers.map((layer, level) =>
      forbid(
        "layers",
        "A folder imports only from the layers below it.",
        { path: `^${top}/(${layer})/` },
        { path: `^${top}/`, pathNot: `^${top}/(${[...layers.slice(0, level), "$1"].join("|")})/` },
      ),
    ),
    forbid(
      "in-a-layer",
      "Put the file in a layer, or add its folder to LAYERS.",
      {},
      { path: `^${top}/`, pathNot: placed },
    ),
  ];
}

export default {
  forbidden: [
    forbid("file-cycle", "Files never import each other in a cycle.", { path: SOURCE }, { circular: true }),
    ...Object.entries(LAYERS).flatMap(layerRules),
    forbid(
      "engine-interface",
      "The engine is used through its index.ts.",
      { pathNot: "^format/engine/" },
      { path: "^format/engine/", pathNot: "^format/engine/index\\.ts$" },
    ),
    forbid(
      "duckdb-in-engine",
      "Only the engine imports DuckDB.",
      { path: SOURCE, pathNot: "^format/engine/" },
      { path: "(^|/)@duckdb/" },
    ),
    forbid(
      "format-stands-alone",
      "format/ knows nothing of the server, the client, VS Code or LSP.",
      { path: "^format/" },
      { path: "^(client|server)/|(^|/)vscode(/|$|-language|-jsonrpc)" },
    ),
    forbid(
      "server-without-editor",
      "The server runs without VS Code.",
      { path: "^server/" },
      { path: "^client/|(^|/)vscode(/|$)" },
    ),
    forbid(
      "client-through-protocol",
      "The client imports only server/protocol.",
      { path: "^client/" },
      { path: "^(format|server)/", pathNot: "^server/protocol/" },
    ),
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
