// Has release c678560 write one of everything that users store, and records what it reads back.
// node write-stored.mjs <a built checkout of that release> <new folder>
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { buildSync } from "esbuild";

const [release, destination] = process.argv.slice(2).map((argument) => path.resolve(argument));
/** Iceberg records its location, so this path is in the stored files. */
const ROOT = "/tmp/lakescope-release";
mkdirSync(ROOT);

function sql(table, statements, flags = [], nodeArgs = []) {
  const cli = path.join(release, "dist/cli.js");
  const args = [...nodeArgs, cli, "sql", path.join(ROOT, table), statements, "--json", ...flags];
  const lines = execFileSync(process.execPath, args, { encoding: "utf8" }).trimEnd().split("\n");
  return JSON.parse(lines.at(-1));
}

const create = (format, rest) => `
  CREATE TABLE t (id BIGINT NOT NULL, city STRING, price DECIMAL(9, 2), seen TIMESTAMP, tags ARRAY<STRING>)
  USING ${format} ${rest};
  INSERT INTO t VALUES
    (1, 'Daegu', 1.50, TIMESTAMP '2026-03-01 10:00:00', ['a', 'b']),
    (2, 'Daegu', NULL, TIMESTAMP '2026-03-01 23:59:59.999999', []),
    (9007199254740993, 'Kraków', -7.25, NULL, NULL);
  INSERT INTO t VALUES (4, 'Daegu', 4, NULL, ['c']), (5, NULL, 5, NULL, NULL);
  DELETE FROM t WHERE id = 2;
  UPDATE t SET price = price + 1 WHERE id = 1;`;
const MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'";

const TABLES = {
  "iceberg-v1": `${create("iceberg", "PARTITIONED BY (city) TBLPROPERTIES ('format-version' = '1')")}
    ALTER TABLE t CREATE TAG audited;
    ALTER TABLE t RENAME COLUMN price TO cost;
    INSERT INTO t VALUES (6, 'Lima', 6, NULL, NULL)`,
  "iceberg-v2": `${create("iceberg", `TBLPROPERTIES ('format-version' = '2', ${MERGE_ON_READ})`)}
    ALTER TABLE t SET IDENTIFIER FIELDS id;
    UPSERT INTO t VALUES (4, 'Oslo', 40, NULL, NULL);
    ALTER TABLE t CREATE BRANCH draft;
    INSERT INTO t.branch_draft VALUES (7, 'Lima', 7, NULL, NULL)`,
  "iceberg-v3": `${create("iceberg", `TBLPROPERTIES ('format-version' = '3', ${MERGE_ON_READ})`)}
    ALTER TABLE t ADD COLUMN stock INT DEFAULT 3`,
  delta: `${create("delta", "PARTITIONED BY (city) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')")}
    CALL system.checkpoint('t');
    INSERT INTO t VALUES (6, 'Lima', 6, NULL, NULL)`,
  "delta-vectors": `${create("delta", "TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name')")}
    ALTER TABLE t RENAME COLUMN price TO cost;
    ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)`,
};
for (const [table, statements] of Object.entries(TABLES)) sql(table, statements);

// Adopting a copy leaves a backup of its metadata.
cpSync(path.join(ROOT, "iceberg-v3"), path.join(ROOT, "iceberg-adopted"), { recursive: true });
sql("iceberg-adopted", "CALL system.adopt_copy('t')", ["--yes"]);

function queriesOf(table) {
  const isDelta = table.startsWith("delta");
  const listing = isDelta ? "SELECT version FROM t.history" : "SELECT snapshot_id FROM t.snapshots";
  const versions = sql(table, listing).rows.map(([version]) => `t VERSION AS OF ${version}`);
  return [
    ...["t", ...versions].map((from) => `SELECT * FROM ${from} ORDER BY id`),
    `${listing} ORDER BY 1`,
    "SHOW TBLPROPERTIES t",
    ...(isDelta ? [] : ["SELECT name, type, snapshot_id FROM t.refs ORDER BY name"]),
    ...(table === "delta" ? ["SELECT id, price, _change_type FROM table_changes('t', 1) ORDER BY ALL"] : []),
  ];
}

const answers = readdirSync(ROOT).flatMap((table) =>
  queriesOf(table).map((query) => JSON.stringify({ table, query, ...sql(table, query) })),
);
writeFileSync(path.join(ROOT, "answers.jsonl"), `${answers.join("\n")}\n`);

// Clean-up takes only old files. It comes after the answers, since VACUUM also takes files of earlier versions.
const NEXT_MONTH = ["--import", "data:text/javascript,const{now}=Date;Date.now=()=>now()+30*864e5"];
for (const [table, statement] of [
  ["iceberg-v2", "CALL system.remove_orphan_files('t')"],
  ["delta", "VACUUM t"],
]) {
  writeFileSync(path.join(ROOT, table, "stray.parquet"), `Left in ${table} by a job that failed.\n`);
  sql(table, statement, ["--quarantine", "--yes"], NEXT_MONTH);
}

// Only the editor saves connections and secrets, so the release's own functions are called as it calls them.
const outfile = path.join(release, "dist/connections.cjs");
const contents = `
  export { localStorage } from "./format/storage/local";
  export { editConnection } from "./server/tables/connections/editing";
  export { secretKeys } from "./server/tables/connections/secrets";`;
const bundling = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["@duckdb/*"],
};
buildSync({ stdin: { contents, resolveDir: release }, outfile, ...bundling });
const { localStorage, editConnection, secretKeys } = createRequire(import.meta.url)(outfile);

const LOCAL = "127.0.0.1:1";
const aws = { region: "eu-west-1", profile: "data" };
const s3 = { endpoint: `http://${LOCAL}/s3`, ...aws, pathStyle: true };
const spark = { url: `sc://${LOCAL}/;use_ssl=true`, catalog: "lake" };
const CONNECTIONS = {
  oauth: {
    ...{ type: "rest", uri: `http://${LOCAL}/rest`, warehouse: "analytics", auth: "oauth2", s3, spark },
    ...{ oauth2: { serverUri: `http://${LOCAL}/token`, scope: "ALL" }, headers: { "X-Team": "data" } },
  },
  signed: { type: "rest", uri: `http://${LOCAL}/signed`, auth: "sigv4", sigv4: { service: "glue", ...aws } },
  jdbc: {
    type: "sql",
    uri: `postgresql://me@${LOCAL}/db`,
    catalog: "main",
    warehouse: "/lake",
    writable: true,
  },
  aws: { type: "glue", ...aws, catalogId: "123456789012", endpoint: `http://${LOCAL}/glue`, s3 },
  raw: { type: "s3", uri: "s3://raw/delta", s3, writable: true, conditionalPuts: true },
};
const rules = '{\n  // This table is a copy on purpose.\n  "rules": { "location-hazard": "off" }\n}\n';
writeFileSync(path.join(ROOT, "lakescope.json"), rules);
const surroundings = {
  storage: localStorage,
  isTrusted: true,
  folders: [ROOT],
  home: `${ROOT}/home`,
  variables: {},
};
const secrets = {};
for (const [name, changes] of Object.entries(CONNECTIONS)) {
  await editConnection(surroundings, { name, scope: "workspace", changes });
  secrets[name] = secretKeys(name, changes);
}
writeFileSync(path.join(ROOT, "secret-keys.json"), `${JSON.stringify(secrets, undefined, 2)}\n`);

cpSync(ROOT, destination, { recursive: true });
rmSync(ROOT, { recursive: true });
