// Statements on a table of a catalog.
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { planChange } from "../../../../format";
import { runQuery } from "../../../../format/engine/query/query";
import { icebergOperations } from "../../../../format/catalogs/catalog";
import { planCreateIn } from "../../../../format/catalogs/operations/create-table";
import { planRepairIn } from "../../../../format/catalogs/operations/repair";
import { openWithOperations } from "../../../../format/iceberg/table";
import { parseScript } from "../../../../format/sql/statements/statements";
import { signal, work } from "../../../support/tables";

export function tableIn(warehouse, identifier) {
  const catalog = {
    load: async (previous) => (await icebergOperations(warehouse, identifier)).load(previous),
    commit: async (base, commit) => (await icebergOperations(warehouse, identifier)).commit(base, commit),
  };
  const table = {
    identifier,
    catalog,
    open: () => openWithOperations(catalog, identifier.name),
    metadata: async () => (await catalog.load()).metadata,
    rows: async (query) => (await runQuery(await table.open(), parseScript(query)[0].query, signal)).rows,
    ids: async () => (await table.rows("SELECT id FROM t ORDER BY id")).flat(),
    /** Of a table on this machine. */
    files: async () =>
      readdirSync((await catalog.load()).root, { recursive: true })
        .filter((name) => name.includes("."))
        .sort(),

    async plan(statement) {
      const [{ operation }] = parseScript(statement);
      if (operation.kind === "repair") return planRepairIn(warehouse, identifier, operation, work);
      return operation.kind === "create-table"
        ? planCreateIn(warehouse, identifier, operation, work)
        : planChange(await table.open(), operation, work);
    },
    async attempt(statement) {
      await using plan = await table.plan(statement);
      return await plan.apply(work);
    },
    /** Applies each change, which must land. */
    async run(script) {
      for (const { text } of parseScript(script)) {
        const outcome = await table.attempt(text);
        if (outcome.kind !== "committed")
          throw new Error(`${text} was ${outcome.kind}: ${outcome.reason ?? outcome.summary}`);
      }
    },
  };
  return table;
}

export async function newNamespace(warehouse) {
  const namespace = [`n${randomUUID().slice(0, 8)}`];
  await warehouse.createNamespace(namespace);
  return namespace;
}

/** A table named t, in a namespace of its own. */
export async function newTableIn(warehouse, script = "CREATE TABLE t (id INT)") {
  const table = tableIn(warehouse, { namespace: await newNamespace(warehouse), name: "t" });
  await table.run(script);
  return table;
}

/** What a promise is rejected with. */
export function failure(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, and got ${value?.kind ?? "a result"}.`)),
    (error) => error,
  );
}

/** A reply for the proxy to give. */
export function json(body, status = 200) {
  return { status, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}
