// Rows for INSERT: run the source once, check that every value fits its column, and convert.
import path from "node:path";
import { listText } from "../../base/display";
import { TableError, invalid } from "../../base/errors";
import { offerOf } from "../../model/offer";
import type { OperationOf } from "../../model/operation";
import { addNotes } from "../../model/preview-notes";
import type { SourceSize, SourceRows } from "../../model/scan";
import { type Field, byName, optionalField } from "../../model/schema";
import type { Table } from "../../model/table";
import { valuesRows } from "../../sql/dialect";
import { positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { selectAllFromFile } from "../../sql/select-all";
import { sourceFile } from "../import/source-files";
import type { PreparedQuery } from "../query/table-views";
import type { Session } from "../session/session";
import { tableType } from "../session/table-types";
import { withDialectConversions } from "./conversions";
import { type Fit, firstOf, fit } from "./value-fit";
import { ensureWidth, prepareConstant, prepareNewRows } from "./values-list";

function targetsOf(fields: readonly Field[], columns: readonly string[] | undefined): readonly Field[] {
  const targets = columns?.map((name) => {
    const field = byName(fields, name);
    if (field === undefined)
      throw invalid(
        `The table has no column ${name}.`,
        `It has ${listText(fields.map((other) => other.name))}.`,
      );
    return field;
  });
  const repeated = targets?.find((field, index) => targets.indexOf(field) < index);
  if (repeated !== undefined) throw invalid(`The column ${repeated.name} is listed twice.`, "List it once.");
  return targets ?? fields;
}

interface FittedRows {
  /** A query with the table's columns as `c0, c1, …`, then `file` and `pos` for the order that the rows came in. */
  readonly sql: string;
  /** The columns that the statement gave values for. */
  readonly targets: readonly Field[];
  readonly readsTable: boolean;
  /** Present if the rows are streamed from their file, and not held in the session. */
  readonly extent?: SourceSize;
}

type InsertSource = Pick<
  OperationOf<"insert">,
  "source" | "columns" | "byName" | "partition" | "mergeSchema"
> & {
  readonly kind?: string;
};

function unknownColumns(
  added: readonly Field[],
  fields: readonly Field[],
  rows: InsertSource,
  file: string | undefined,
): TableError {
  const canMerge = rows.kind === "insert";
  const how = canMerge ? "write INSERT INTO t WITH ('merge-schema' = 'true') …" : "declare them first.";
  return new TableError({
    code: "invalid",
    message: `The table has no column ${listText(added.map(({ name }) => name))}, which ${file ?? "the query"} has.`,
    remedy: `It has ${listText(fields.map(({ name }) => name))}. To add columns, ${how}`,
    // An offer is planned without the statement's folder and table names, so it needs an absolute path.
    offer:
      canMerge && file !== undefined && path.isAbsolute(file)
        ? offerOf("Add the Columns Too…", { ...rows, kind: "insert", mergeSchema: true })
        : undefined,
  });
}

/** Prepares the source's query and finds its columns. It opens a transaction, which `fitSource` ends. */
export async function readSource(
  session: Session,
  table: Table | undefined,
  fields: readonly Field[],
  insert: InsertSource,
): Promise<SourceRows> {
  const { partition = [], columns, source, mergeSchema = false } = insert;
  const selected = columns === undefined ? await selectAllFromFile(session.scope, source) : undefined;
  const file = selected?.isWhole === true ? selected.name : undefined;
  const isByName = insert.byName === true || mergeSchema || selected !== undefined;
  if (isByName && (columns !== undefined || valuesRows(source) !== undefined)) {
    throw invalid(
      "The columns' names must come from a query or a file here, not from a list or VALUES.",
      "Name them in a query: SELECT 1 AS id, ….",
    );
  }
  const partitionColumns = partition.map(({ column }) => column);
  const constant = targetsOf(fields, partitionColumns);
  const listed =
    columns === undefined ? fields.filter((field) => !constant.includes(field)) : targetsOf(fields, columns);
  session.destinationColumns = fields;
  session.destinationFormat = table?.format;
  await session.begin();
  const whole = file === undefined ? undefined : await sourceFile(session, file, selected?.options, listed);
  const query =
    whole === undefined
      ? await prepareNewRows(session, table, source, listed)
      : { sql: whole.sql, readsTable: false, readsFile: true };
  const constants: PreparedQuery[] = [];
  for (const [index, field] of constant.entries())
    constants.push(await prepareConstant(session, table, partition[index]?.value ?? "", field));
  const sql = `SELECT ${["*", ...constants.map((each) => `(${each.sql})`)].join(", ")} FROM (${query.sql})`;
  const readsTable = [query, ...constants].some((each) => each.readsTable);

  const { names, types } = await session.stream(`SELECT * FROM (${query.sql}) LIMIT 0`);
  const given = types.map((type, index) => optionalField(names[index] ?? "", tableType(type)));
  if (!isByName) ensureWidth("The query", given.length, listed);
  const added = isByName ? given.filter(({ name }) => byName(fields, name) === undefined) : [];
  if (!mergeSchema && added.length > 0) throw unknownColumns(added, fields, insert, file);
  return {
    sql,
    names: [...(isByName ? given : listed), ...constant].map(({ name }) => name),
    added,
    readsTable,
    readsFile: query.readsFile,
    file,
    checked: constants.length === 0 ? whole?.checked : undefined,
  };
}

/** Checks and converts the rows. `fields` include any added ones. `filledLater` are columns that the caller computes. */
export async function fitSource(
  session: Session,
  { sql, names, added, readsTable, readsFile, file, checked }: SourceRows,
  fields: readonly Field[],
  filledLater: readonly Field[] = [],
): Promise<FittedRows> {
  const targets = targetsOf(fields, names);
  const absent = fields.filter((field) => !targets.includes(field) && !filledLater.includes(field));
  if (file !== undefined && absent.length > 0) {
    const needed = absent.find(({ required, writeDefault = null }) => required && writeDefault === null);
    if (needed !== undefined)
      throw invalid(`${file} has no column ${needed.name}, which is required.`, "Add it to the file.");
    const lacked = listText(absent.map(({ name }) => name));
    addNotes(session.scope, {
      warnings: [`${file} has no column ${lacked}, so its rows get the default there, or null.`],
    });
  }
  const lenient = fields.map((field) =>
    filledLater.includes(field) && !targets.includes(field) ? { ...field, required: false } : field,
  );
  const exact = (readsFile ? targets : added).map(({ name }) => name);
  const fitted =
    checked === undefined
      ? await fitQuery(session, sql, lenient, targets, { file, exact })
      : await convertChecked(session, sql, lenient, targets);
  await session.run("COMMIT");
  return { sql: fitted, targets, readsTable, extent: checked };
}

/** `readSource`, then `fitSource`, for a statement that adds no columns. */
export async function fitRows(
  session: Session,
  table: Table,
  fields: readonly Field[],
  insert: OperationOf<"insert" | "overwrite" | "upsert">,
  filledLater: readonly Field[] = [],
): Promise<FittedRows> {
  return fitSource(session, await readSource(session, table, fields, insert), fields, filledLater);
}

/** `rows` is a FROM item with the columns `s0, s1, …`, one for each target. */
async function fitsOf(
  session: Session,
  rows: string,
  fields: readonly Field[],
  targets: readonly Field[],
  exact: readonly string[] = [],
): Promise<Fit[]> {
  const { types } = await session.stream(`SELECT * FROM ${rows} LIMIT 0`);
  return withSqlNames(fields).map((field, at) => {
    const index = targets.findIndex(({ id }) => id === field.id);
    const isExact = exact.includes(fields[at]?.name ?? "");
    return fit(field, types[index], `s${index}`, { name: field.name, depth: 0, isExact });
  });
}

/** As `fitQuery`, for rows that are known to fit and cannot change, so that they need not be held. */
async function convertChecked(
  session: Session,
  query: string,
  fields: readonly Field[],
  targets: readonly Field[],
): Promise<string> {
  const rows = `(${query}) AS source(${positionalNames(targets.length, "s").join(", ")})`;
  const fits = await fitsOf(session, rows, fields, targets);
  return `SELECT ${fits.map(({ value }, index) => `${value} AS c${index}`).join(", ")}, 0 AS file, row_number() OVER () AS pos FROM ${rows}`;
}

/**
 * Runs a query that has a column for each target, checks its values, and returns SQL shaped like that of `FittedRows`.
 * `file` is for messages, and `exact` names the columns in which nothing may be rounded.
 */
export async function fitQuery(
  session: Session,
  query: string,
  fields: readonly Field[],
  targets = fields,
  { file, exact = [] }: { readonly file?: string; readonly exact?: readonly string[] } = {},
): Promise<string> {
  const rows = session.uniqueName("source");
  const given = `(${query}) AS source(${positionalNames(targets.length, "s").join(", ")})`;
  await session.run(
    `CREATE TABLE ${rows} AS ${await withDialectConversions(session, given, targets, exact)}`,
  );
  const fits = await fitsOf(session, rows, fields, targets, exact);

  const [[position, problem] = []] = await session.rows(
    `SELECT rowid - (SELECT min(rowid) FROM ${rows}), ${firstOf(fits.map((each) => each.problem))} AS problem FROM ${rows} WHERE problem IS NOT NULL ORDER BY rowid LIMIT 1`,
  );
  if (typeof problem === "string") {
    throw invalid(
      `${file === undefined ? "Row" : `${file}, row`} ${Number(position) + 1}: ${problem}.`,
      `Correct the value, ${file === undefined && exact.length > 0 ? "round or CAST it in the statement, " : ""}or change the column. Nothing was written.`,
    );
  }
  return `SELECT ${fits.map(({ value }, index) => `${value} AS c${index}`).join(", ")}, 0 AS file, rowid AS pos FROM ${rows}`;
}
