// Answers the translator's questions about tables, types and constants.
import { getOrCreate } from "../../base/collections";
import { invalid } from "../../base/errors";
import type { Field } from "../../model/schema";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { tableUses } from "../../sql/duckdb/table-uses";
import type { Host, HostColumn } from "../../sql/spark";
import { notSpark } from "../../sql/spark/values/errors";
import { converted } from "../../sql/spark/values/typed";
import { type SparkType, columnType } from "../../sql/spark/values/types";
import type { Versions } from "../../sql/table-views";
import type { Session } from "../session/session";
import { defineNative, sparkTypeOf } from "../session/spark-values";
import { parseQuery, querySql } from "../session/syntax";
import { adaptParquetCalls } from "./parquet-function";
import type { SourceFinder } from "./sources";

export function readsOnlyItsRow(): Error {
  return invalid(
    "A condition or a value cannot read from a table or a file.",
    "Run that query first, and use its result.",
  );
}

export function hostColumns(fields: readonly Field[], hidden: readonly Field[] = []): HostColumn[] {
  const own = new Set(fields.map(({ name }) => name.toLowerCase()));
  return withSqlNames([...fields, ...hidden.filter(({ name }) => !own.has(name.toLowerCase()))]).map(
    ({ name, type, required }, at) => ({
      name,
      type: columnType(type),
      isRequired: required,
      isHidden: at >= fields.length,
    }),
  );
}

export async function describeQuery(session: Session, query: string): Promise<HostColumn[]> {
  const { names, types } = await session.stream(`SELECT * FROM (${query}) LIMIT 0`);
  return types.map((type, at) => ({ name: names[at] ?? "", type: sparkTypeOf(type) }));
}

/** Kept for a whole session, since each cell of a VALUES list is translated apart. */
const knownTypes = new WeakMap<Session, Map<string, Promise<SparkType | undefined>>>();

/** Without `tables`, nothing can be read, since a filter runs in an untrusted workspace too. */
export function translationHost(
  session: Session,
  tables?: { readonly find: SourceFinder; readonly versions: Versions },
): Host {
  const natives = new Map<string, string>();
  const types = knownTypes.get(session) ?? new Map<string, Promise<SparkType | undefined>>();
  knownTypes.set(session, types);
  return {
    zone: session.scope.timeZone ?? "UTC",
    native(definition, ...args) {
      const takes = args.map(({ type }) => type);
      const key = JSON.stringify([definition.name, definition.gives, takes]);
      const name = getOrCreate(natives, key, () => defineNative(session, definition, takes));
      return converted(`${name}(${args.map(({ sql }) => sql).join(", ")})`, definition.gives);
    },
    noteVariantNullTest: () => session.nullTested.add("*"),
    async columnsOf(path) {
      if (tables === undefined) throw readsOnlyItsRow();
      const { state } = await tables.find(tables.versions.get(path[0] ?? "") ?? { table: path });
      if ("outputs" in state) return state.outputs;
      return hostColumns(state.fields, "hiddenFields" in state ? state.hiddenFields : []);
    },
    async columnsOfCall(sql) {
      const root = await parseQuery(session, `SELECT * FROM ${sql}`);
      if (tables === undefined && /^read_/i.test(sql)) throw readsOnlyItsRow();
      // Its arguments may read a table, or the columns before it, and DuckDB alone can then bind it.
      const isAlone =
        tableUses(root).length === 0 &&
        (/^read_/i.test(sql) || (await session.probe(`SELECT * FROM ${sql}`)) !== undefined);
      if (!isAlone) throw notSpark(`Spark has no table function ${sql}.`);
      await adaptParquetCalls(session, root);
      return describeQuery(session, await querySql(session, root));
    },
    typeOf: (query) =>
      getOrCreate(types, query, async () => {
        const [type, another] = (await session.probe(query)) ?? [];
        return type && another === undefined ? sparkTypeOf(type) : undefined;
      }),
    async evaluate(sqls) {
      if (sqls.length === 0) return [];
      const [texts = []] = await session.rows(
        `SELECT ${sqls.map((sql) => `CAST(${sql} AS VARCHAR)`).join(", ")}`,
      );
      return texts.map((text) => (typeof text === "string" ? text : null));
    },
  };
}
