// Parses the pieces of one statement, finds the tables that they read, and prints them for Spark.
import path from "node:path";
import { present } from "../../base/errors";
import type { ChangePart } from "../../engine";
import { type JsonObject, asObject } from "../../base/json";
import { readParquetFooter } from "../../codec/parquet/footer";
import type { MergeClause, VersionSelector } from "../../model/operation";
import { type DataType, type Field, allFields, fieldByPath, typeText } from "../../model/schema";
import type { Table } from "../../model/table";
import type { QueryTable, Scope } from "../../model/work";
import { toEngineSql, valuesRows } from "../../sql/dialect";
import { isName, isToken, tokenize } from "../../sql/tokens";
import { asWritten } from "./as-written";
import { inDialect } from "./dialects";
import { tableUses } from "../../sql/duckdb/table-uses";
import { childrenAt, namesOf, nodesOf, textOf } from "../../sql/duckdb/tree";
import {
  type TableView,
  isDefaultTableName,
  isFileName,
  noSuchTable,
  resolveTableName,
} from "../../sql/table-names";
import { tablePathOf } from "../../sql/table-paths";
import { localStorage } from "../../storage/local/local";
import { fileName, qualifiedLocation } from "../../storage/location";
import { expressionSql, assignedSql } from "./expressions";
import { type ColumnTypes, type QueryPrinter, fromSql, querySql } from "./queries";
import { sparkName, sparkPath, sparkText, untranslatable } from "./text";

/** How a connected Spark finds the tables and files that a statement names. */
export interface Cluster {
  /** The target's name there, part by part. */
  readonly name: readonly string[];
  /** Called for each table that the statement reads. */
  nameOf(table: QueryTable, written: readonly string[]): Promise<readonly string[]>;
  readsFile(location: string): void;
}

export interface SparkTarget extends Pick<Table, "format" | "location"> {
  /** Its name in the statement, part by part. */
  readonly name: readonly string[];
  /** Absent when it is yet to be made, or is being repaired. */
  readonly table?: Table;
  /** Absent when the statement is only to be copied. */
  readonly cluster?: Cluster;
}

/** Spark reaches a Delta table by its folder, and an Iceberg table only through a catalog. */
export function tableSql({ format, location, name, cluster }: SparkTarget): string {
  if (cluster !== undefined) return sparkPath(cluster.name);
  if (format === "delta") return `delta.${sparkName(location)}`;
  return sparkPath(isDefaultTableName(name) || tablePathOf(name) ? [fileName(location)] : name);
}

/** A call of one of Iceberg's procedures. Each value is SQL, and those that are undefined are left out. */
export function callSql(
  { target }: Translator,
  name: string,
  given: Record<string, string | undefined>,
): string {
  const named = Object.entries<string | undefined>({ table: sparkText(tableSql(target)), ...given });
  const list = named.flatMap(([key, value]) => (value === undefined ? [] : `${key} => ${value}`));
  const procedure = sparkPath([...(target.cluster?.name.slice(0, 1) ?? []), "system", name]);
  return `CALL ${procedure}(${list.join(", ")})`;
}

export function mapSql(pairs: readonly (readonly [string, string])[] = []): string | undefined {
  return pairs.length === 0 ? undefined : `map(${pairs.flat().map(sparkText).join(", ")})`;
}

export class Translator implements QueryPrinter {
  usesTimeZone = false;
  /** Whether a column is qualified by the target's alias. */
  usesAlias = false;
  /** In a merge, which rows the expressions that are printed next belong to. */
  when: MergeClause["when"] = "matched";
  #source: string | undefined;
  readonly #tables = new Map<JsonObject, string>();
  /** The types of the columns of every table that is read, by name. An alias in a query has no known type. */
  readonly #types = new Map<string, (DataType | undefined)[]>();

  constructor(
    readonly target: SparkTarget,
    readonly fields: readonly Field[],
    readonly alias: string,
    readonly scope: Scope,
    readonly signal: AbortSignal,
  ) {
    this.#addColumns(fields);
  }

  needsZone(): void {
    this.usesTimeZone = true;
  }

  typeOfColumn(names: readonly string[]): DataType | undefined {
    const isQualified = names.length > 1 && names[0]?.toLowerCase() === this.alias.toLowerCase();
    this.usesAlias ||= isQualified;
    const [first, ...others] = this.#types.get(names.at(-1)?.toLowerCase() ?? "") ?? [];
    this.#noteTimestamps([first, ...others]);
    if (first !== undefined && others.every((type) => type && typeText(type) === typeText(first)))
      return first;
    return isQualified ? fieldByPath(this.fields, names.slice(1))?.field.type : undefined;
  }

  table(node: JsonObject): string | undefined {
    return this.#tables.get(node);
  }

  query(node: JsonObject): string {
    return querySql(node, this);
  }

  /** `type` is that of the column which takes the value. */
  async expression(text: string, type?: DataType): Promise<string> {
    if (/^default$/i.test(text)) return "DEFAULT";
    const part = this.#expressionPart(text, type);
    return this.#inDialect(text, [part], () => this.#printExpression(text, type));
  }

  rows(text: string, types: ColumnTypes): Promise<string> {
    const cells = this.scope.dialect === undefined ? valuesRows(text) : undefined;
    const parts = cells?.flatMap((row) =>
      row.map((cell, at): ChangePart => ({ text: cell, role: "value", types: [types[at]] })),
    );
    return this.#inDialect(text, parts ?? [{ text, role: "query", types }], async () => {
      this.#noteTimestamps(types);
      return querySql(await this.#parse(text), this, types);
    });
  }

  /** The source of a MERGE. Spark does not allow its alias a list of columns, so one that has them becomes a subquery. */
  async source(text: string): Promise<string> {
    const part: ChangePart = { text: `SELECT * FROM ${text}`, role: "query", types: [] };
    const sql = await this.#inDialect(text, [part], () => this.#printSource(text), true);
    this.#source = text;
    const tokens = tokenize(sql, "spark");
    const open = tokens.findLastIndex((token) => isToken(token, "("));
    const alias = tokens[open - 1];
    const hasColumns =
      isToken(tokens.at(-1), ")") &&
      tokens.slice(open + 1, -1).every((token) => isName(token) || isToken(token, ","));
    return hasColumns && isName(alias) ? `(SELECT * FROM ${sql}) AS ${sparkName(alias.value)}` : sql;
  }

  #expressionPart(text: string, type: DataType | undefined): ChangePart {
    const { alias, fields, when } = this;
    return {
      text,
      role: type === undefined ? "condition" : "value",
      types: [type],
      row: when === "not-matched" ? undefined : { alias, fields },
      source: when === "not-matched-by-source" ? undefined : this.#source,
    };
  }

  #inDialect(
    text: string,
    parts: readonly ChangePart[],
    print: () => Promise<string>,
    isSource = false,
  ): Promise<string> {
    const { scope, signal, target } = this;
    return inDialect({ scope, signal, table: target.table }, text, parts, print, () =>
      this.#asWritten(text, isSource),
    );
  }

  #asWritten(text: string, isSource: boolean): Promise<string> {
    // What it depends on is not known.
    this.needsZone();
    const tokens = tokenize(text, "spark");
    this.usesAlias ||= tokens.some(
      ({ value }, at) => value.toLowerCase() === this.alias.toLowerCase() && isToken(tokens[at + 1], "."),
    );
    return asWritten(text, isSource, (view) => this.rowsSql(view));
  }

  async #printExpression(text: string, type?: DataType): Promise<string> {
    const [node] = childrenAt(
      await this.#parse(`SELECT (${text.replace(/^\s*WHERE\b/i, "")}\n)`),
      "select_list",
    );
    this.#noteTimestamps([type]);
    return assignedSql(expressionSql(present(node, "an expression"), this), type);
  }

  async #printSource(text: string): Promise<string> {
    return fromSql(asObject((await this.#parse(`SELECT * FROM ${text}`)).from_table, "a table"), this);
  }

  async versionId(at: VersionSelector, table: QueryTable | undefined = this.target.table): Promise<string> {
    return at.kind === "version"
      ? at.id
      : present((await table?.stateAt(at, this.signal))?.versionId, "a version");
  }

  #noteTimestamps(types: ColumnTypes): void {
    if (types.some((type) => type !== undefined && typeText(type).includes("timestamp"))) this.needsZone();
  }

  #addColumn(name: string, type?: DataType): void {
    this.#types.set(name.toLowerCase(), [...(this.#types.get(name.toLowerCase()) ?? []), type]);
  }

  #addColumns(fields: readonly Field[]): void {
    for (const { field } of allFields(fields)) this.#addColumn(field.name, field.type);
  }

  async #parse(text: string): Promise<JsonObject> {
    const { sql, versions } = toEngineSql(text);
    // A change with no expression in it must not pay for loading the engine.
    const root = await (await import("../../engine")).parseWithoutSession(sql);
    for (const node of nodesOf(root)) {
      const given = [...namesOf(node.column_name_alias), ...namesOf(node.aliases)];
      for (const name of node.class && node.alias ? [textOf(node.alias)] : given) this.#addColumn(name);
      if (node.function_name === "range") this.#addColumn("range", { kind: "long" });
    }
    for (const { node, path: written } of tableUses(root))
      this.#tables.set(node, await this.rowsSql(versions.get(written[0] ?? "") ?? { table: written }));
    return root;
  }

  async rowsSql(asked: TableView): Promise<string> {
    const { cluster } = this.target;
    const named = await resolveTableName(this.scope, this.target.table, asked);
    if (named === undefined) {
      const file = asked.table.join(".");
      if (asked.table.length > 1 || !isFileName(file)) throw noSuchTable(asked.table, this.scope.tableNames);
      if (!/\.parquet$/i.test(file))
        throw untranslatable(`a read of ${file}, whose types Spark would guess differently,`);
      const location = path.resolve(this.scope.folder ?? "", file);
      // Its columns must not get the types of the target's columns of the same name. For a glob, the types are unknown.
      const footer = await readParquetFooter(localStorage, location).catch(() => undefined);
      if (footer !== undefined) this.#addColumns(footer.fields);
      else for (const { field } of allFields(this.fields)) this.#addColumn(field.name);
      cluster?.readsFile(location);
      return `parquet.${sparkName(cluster === undefined ? location : qualifiedLocation(location))}`;
    }
    const { source, at } = named;
    if (named.inspection !== undefined || named.changesFrom !== undefined)
      throw untranslatable("a read of an inspection table or of table_changes");
    this.#addColumns((await source.stateAt(at, this.signal)).fields);
    if (source.format === "parquet") {
      cluster?.readsFile(source.location);
      return `parquet.${sparkName(cluster === undefined ? source.location : qualifiedLocation(source.location))}`;
    }
    const name =
      cluster === undefined
        ? tableSql({ format: source.format, location: source.location, name: named.table })
        : sparkPath(await cluster.nameOf(source, named.table));
    if (at === undefined) return name;
    return `${name} VERSION AS OF ${at.kind === "ref" ? sparkText(at.name) : await this.versionId(at, source)}`;
  }
}
