// INSERT, DELETE, UPDATE and MERGE as Spark SQL.
import type { Assignment, MergeClause, OperationOf } from "../../model/operation";
import { byName, fieldByPath } from "../../model/schema";
import { selectAllFromFile } from "../../sql/select-all";
import { notInSpark, sparkName, sparkPath, words } from "./text";
import { type Translator, tableSql } from "./translator";

function targetSql({ target }: Translator, branch: string | undefined): string {
  return branch === undefined ? tableSql(target) : `${tableSql(target)}.${sparkName(`branch_${branch}`)}`;
}

async function assigned(
  translator: Translator,
  assignments: readonly Assignment[],
): Promise<[string, string][]> {
  const { fields } = translator;
  const pairs: [string, string][] = [];
  for (const { column, value } of assignments) {
    const path =
      column.length > 1 && byName(fields, column[0] ?? "") === undefined ? column.slice(1) : column;
    pairs.push([sparkPath(path), await translator.expression(value, fieldByPath(fields, path)?.field.type)]);
  }
  return pairs;
}

function setSql(pairs: readonly (readonly string[])[]): string {
  return pairs.map((pair) => pair.join(" = ")).join(", ");
}

export async function insertSql(
  translator: Translator,
  change: OperationOf<"insert" | "overwrite">,
): Promise<string[]> {
  const { columns, partition = [] } = change;
  if (change.kind === "insert" && change.mergeSchema === true)
    throw notInSpark("INSERT that adds columns", "Add the columns first, with ALTER TABLE.");
  const constants: string[][] = [];
  for (const { column, value } of partition) {
    // Spark takes only a literal here, and converts it itself.
    const sql = (await translator.expression(value)).replace(/^CAST\(('[^']*') AS \w+\)$/, "$1");
    if (
      !/^((DATE|TIMESTAMP\w*)? ?'[^']*'|-?[\d.]+[LSYDF]?|NULL|TRUE|FALSE)$/i.test(sql.replaceAll(/\\./g, ""))
    )
      throw notInSpark("expressions in PARTITION");
    if (byName(translator.fields, column)?.type.kind === "timestamptz") translator.needsZone();
    constants.push([sparkName(column), sql]);
  }
  const fixed = partition.map(({ column }) => byName(translator.fields, column));
  const targets =
    columns?.map((name) => byName(translator.fields, name)) ??
    translator.fields.filter((field) => !fixed.includes(field));
  // When columns are matched by name, the type of each value's column is unknown, but the time zone may still matter.
  const types = targets.map((field) => field?.type);
  const file = columns === undefined ? await selectAllFromFile(translator.scope, change.source) : undefined;
  const isByName = change.byName === true || file !== undefined;
  if (isByName && types.some((type) => type?.kind === "timestamptz")) translator.needsZone();
  const source = await translator.rows(change.source, isByName ? [] : types);
  const name = targetSql(translator, change.branch);
  const columnClauses = words(
    constants.length > 0 && `PARTITION (${setSql(constants)})`,
    columns && `(${columns.map(sparkName).join(", ")})`,
    isByName && "BY NAME",
  );
  if (change.kind === "insert")
    return [
      `${words("INSERT", change.schemaEvolution && "WITH SCHEMA EVOLUTION", "INTO", name, columnClauses)}\n${source}`,
    ];

  // The session may have been left in either mode.
  const mode = `SET spark.sql.sources.partitionOverwriteMode = ${change.dynamic === true ? "dynamic" : "static"}`;
  if (change.where === undefined)
    return [mode, `${words("INSERT OVERWRITE", name, columnClauses)}\n${source}`];
  if (columnClauses !== "" || change.dynamic === true)
    throw notInSpark(
      "REPLACE WHERE with partitions, or with columns that go by name",
      "Give every column, in the table's order.",
    );
  return [mode, `INSERT INTO ${name} REPLACE WHERE ${await translator.expression(change.where)}\n${source}`];
}

export async function deleteOrUpdateSql(
  translator: Translator,
  change: OperationOf<"delete" | "update">,
): Promise<string> {
  const set =
    change.kind === "update" ? `\nSET ${setSql(await assigned(translator, change.assignments))}` : "";
  const where = change.where === undefined ? "" : `\nWHERE ${await translator.expression(change.where)}`;
  const alias = translator.usesAlias && `AS ${sparkName(translator.alias)}`;
  const verb = change.kind === "update" ? "UPDATE" : "DELETE FROM";
  return words(verb, targetSql(translator, change.branch), alias) + set + where;
}

async function actionSql(translator: Translator, { action, assignments }: MergeClause): Promise<string> {
  if (action === "delete") return "DELETE";
  if (assignments === undefined && translator.fields.some(({ type }) => type.kind === "timestamptz"))
    translator.needsZone();
  const pairs = assignments && (await assigned(translator, assignments));
  if (action === "update") return `UPDATE SET ${pairs ? setSql(pairs) : "*"}`;
  if (pairs === undefined) return "INSERT *";
  return `INSERT (${pairs.map(([column]) => column).join(", ")}) VALUES (${pairs.map(([, value]) => value).join(", ")})`;
}

export async function mergeSql(translator: Translator, change: OperationOf<"merge">): Promise<string> {
  const lines = [
    `MERGE ${change.mergeSchema === true ? "WITH SCHEMA EVOLUTION " : ""}INTO ${targetSql(translator, change.branch)} AS ${sparkName(translator.alias)}`,
    `USING ${await translator.source(change.source)}`,
    `ON ${await translator.expression(change.on)}`,
  ];
  // Spark takes the clauses only in this order, which changes nothing, since no row fits two kinds.
  for (const when of ["matched", "not-matched", "not-matched-by-source"] as const) {
    translator.when = when;
    for (const clause of change.clauses.filter((each) => each.when === when)) {
      const condition = clause.condition && `AND ${await translator.expression(clause.condition)}`;
      const action = await actionSql(translator, clause);
      lines.push(words("WHEN", when.replaceAll("-", " ").toUpperCase(), condition, "THEN", action));
    }
  }
  return lines.join("\n");
}
