// Every Parquet file reaches DuckDB through here, so that the table's schema decides what a value is, and not DuckDB.
//
// DuckDB would                                       So here
// - misread old lists, and skip some annotations     it reads a copy whose schema is restated in the common form
// - follow an annotation against the table's type    that copy has no annotation there
// - believe every minimum and maximum                a column with unsound ones is hidden from its optimizer
// - answer max() of a float from the footer, as NaN  it is multiplied by one, so that the rows are read
// - take Spark's legacy calendar for the Gregorian   dates and instants are rebased
// - give unsigned types, which no table has          they are cast
//
// Two settings do the rest: GeoParquet metadata is ignored (database.ts), and any float may hold NaN (can_have_nan).
import { TableError, present, unsupported } from "../../base/errors";
import { isLegacyLeaf } from "../../codec/parquet/calendar";
import { type ParquetFooter, chunksOf } from "../../codec/parquet/footer";
import { isCommonForm, rewrittenFooter } from "../../codec/parquet/rewrite-footer";
import { type Element, type ParquetColumn, physicalTypeOf } from "../../codec/parquet/schema";
import {
  type Field,
  MAX_DECIMAL_PRECISION,
  isFloating,
  isNested,
  mapChildren,
  leafFields,
  nameOf,
  typeText,
} from "../../model/schema";
import {
  cast,
  eachElement,
  eachEntry,
  failure,
  memberAt,
  positionalNames,
  quoteName,
  quotePath,
  quoteText,
  structUnlessNull,
  withSqlNames,
} from "../../sql/duckdb/sql-text";
import type { ByteRange, Storage } from "../../storage/storage";
import type { Session } from "../session/session";
import { rebasedDate, rebasedInstant } from "./legacy-calendar";
import { EVERY_ROW, copyWithTail, localParquet, rangesOf } from "./parquet-copy";
import { type ReadPlan, engineTypeOf, standaloneReadPlan } from "./parquet-read-plan";

export interface ParquetInput {
  readonly footer: ParquetFooter;
  readonly readPlan: ReadPlan;
  readonly localPath: string;
  /** Files with the same schema can be read together only if this is equal too. */
  readonly calendarKey: string;
  /** The indexes of the top-level columns whose statistics cannot be trusted. */
  readonly unbounded: readonly number[];
}

/** By their numbers in parquet.thrift. */
const UNREAD_CODECS: Readonly<Partial<Record<number, string>>> = { 3: "LZO", 5: "Hadoop's LZ4" };
const BYTE_STREAM_SPLIT = 9;
const [IS_MAX_EXACT, NAN_COUNT] = [7, 9];

function ensureDecodable(location: string, footer: ParquetFooter, leaf: number): void {
  const isFixed = physicalTypeOf(present(footer.leaves[leaf], "a leaf").thrift) === "fixed";
  for (const chunk of chunksOf(footer.thrift, leaf)) {
    const isSplit = isFixed && chunk.list(2).includes(BYTE_STREAM_SPLIT);
    const form =
      UNREAD_CODECS[chunk.number(4) ?? 0] ?? (isSplit && "BYTE_STREAM_SPLIT on fixed-length bytes");
    if (form === false) continue;
    throw new TableError({
      code: "unsupported",
      message: `${location} stores ${footer.fields[footer.leafOwners[leaf] ?? -1]?.name ?? ""} with ${form}, which Lakescope cannot decode.`,
      remedy: "Have the engine that wrote it rewrite it with its default codec and encodings.",
      isLimit: true,
    });
  }
}

/** Whether DuckDB would skip the wrong rows if it used this leaf's statistics or bloom filter. */
export function hasMisleadingStatistics(footer: ParquetFooter, leaf: number): boolean {
  // It looks in a half float's bloom filter for the hash of a whole one.
  return footer.leaves[leaf]?.annotation?.name === "FLOAT16" || !footer.hasSoundBounds(leaf);
}

function floatsOutsideLists({ field, element, children }: ParquetColumn): Element[] {
  if (field.type.kind === "struct") return children.flatMap(floatsOutsideLists);
  return isFloating(field.type) ? [element] : [];
}

/**
 * The floats whose min() and max() DuckDB would get wrong. For a single file, it answers them from bounds that are
 * marked as exact. But a lower bound of zero is always stored as -0, and without a NaN count it gives NaN as the
 * maximum.
 */
export function floatsAnsweredByFooter(footer: ParquetFooter): Element[] {
  return footer.columns.flatMap(floatsOutsideLists).filter((leaf) =>
    chunksOf(footer.thrift, footer.leaves.indexOf(leaf)).some((chunk) => {
      const statistics = chunk.struct(12);
      return statistics?.boolean(IS_MAX_EXACT) === true && !statistics.has(NAN_COUNT);
    }),
  );
}

/** The path lasts as long as the session. */
export async function openParquet(
  session: Session,
  storage: Storage,
  location: string,
  readPlanFor: (footer: ParquetFooter) => ReadPlan,
  window = EVERY_ROW,
): Promise<ParquetInput> {
  const wantedRanges = (footer: ParquetFooter): ByteRange[] =>
    rangesOf(footer, readPlanFor(footer).isRead, window);
  const local = await localParquet(session, storage, location, wantedRanges);
  const { footer } = local;
  const readPlan = readPlanFor(footer);
  for (const leaf of readPlan.leaves) ensureDecodable(location, footer, leaf);

  const plain = new Set(footer.leaves.filter((_, leaf) => readPlan.plainLeaves.has(leaf)));
  const isCommon = footer.columns.every((column) => isCommonForm(column, plain));
  return {
    footer,
    readPlan,
    localPath: isCommon
      ? local.localPath
      : await copyWithTail(session, local, wantedRanges(footer), rewrittenFooter(footer, plain)),
    calendarKey: readPlan.followsCalendar ? JSON.stringify(footer.calendar ?? null) : "",
    unbounded: readPlan.leaves.flatMap((leaf) =>
      hasMisleadingStatistics(footer, leaf) ? (footer.leafOwners[leaf] ?? []) : [],
    ),
  };
}

function leafSql({ footer, readPlan }: ParquetInput, leaf: Element, sql: string, column: string): string {
  const index = footer.leaves.indexOf(leaf);
  if (readPlan.plainLeaves.has(index)) return sql;
  const wanted = readPlan.wantedTypes.get(index);
  const { calendar } = footer;
  if (readPlan.followsCalendar && calendar !== undefined && isLegacyLeaf(calendar, leaf)) {
    if (leaf.annotation?.name === "DATE") return rebasedDate(sql);
    // Spark does not rebase what it reads as a timestamp with no zone.
    if (wanted?.kind === "timestamp") return sql;
    const refusal = failure(
      `filename || ${quoteText(` holds a time before 1900 in ${column}, in Spark's legacy calendar and the zone ${calendar.zone}, whose early offsets Lakescope does not know.`)}`,
      {
        remedy:
          "Have Spark rewrite the file with spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED.",
        isLimit: true,
      },
    );
    const rebased = rebasedInstant(sql, calendar.zone, refusal);
    return leaf.annotation === undefined ? rebased : `timezone('UTC', ${rebased})`;
  }
  const isUnsigned = leaf.annotation?.name === "INT" && !leaf.annotation.isSigned;
  return wanted !== undefined && isUnsigned ? cast(sql, engineTypeOf(leaf)) : sql;
}

/** A nested value is taken apart and rebuilt only if one of its leaves or names changes. */
function mapLeaves(
  { field: { type }, element, children }: ParquetColumn,
  sql: string,
  change: (leaf: Element, sql: string) => string,
  depth = 0,
): string {
  if (type.kind === "variant") return sql;
  if (!isNested(type)) return change(element, sql);
  const item = `stored${depth}`;
  const partOf = (index: number): string =>
    type.kind === "list" ? item : memberAt(type.kind === "map" ? item : sql, index);
  const parts = children.map((child, index) => mapLeaves(child, partOf(index), change, depth + 1));
  // DuckDB renames one of `a` and `A` by itself, and its choice may collide with a third member's name.
  const members = type.kind === "struct" ? withSqlNames(type.fields) : [];
  const isRenamed = members.some(({ declaredName }) => declaredName !== undefined);
  if (!isRenamed && parts.every((part, index) => part === partOf(index))) return sql;
  const [first = "", second = ""] = parts;
  if (type.kind === "list") return eachElement(sql, item, first);
  if (type.kind === "map") return eachEntry(sql, item, first, second);
  return structUnlessNull(sql, members, (_, index) => parts[index] ?? "");
}

/** Hides a column's statistics from the optimizer, which knows nothing about what a lambda returns. */
export function withoutBounds(sql: string): string {
  return `${eachElement(`[${sql}]`, "unbounded", "unbounded")}[1]`;
}

/**
 * A FROM item named `stored`, over files that can be read together. It has the columns `s0, s1, …`, in the types of
 * the reading's fields, and `file_index`, `file_row_number` and `filename`.
 */
export function parquetFrom(inputs: readonly ParquetInput[]): string {
  const first = present(inputs[0], "a file");
  const names = positionalNames(first.footer.columns.length, "s");
  const paths = inputs.map(({ localPath }) => quotePath(localPath));
  // Renaming the columns also keeps one called file_row_number from hiding DuckDB's own.
  const from = `read_parquet([${paths.join(", ")}], hive_partitioning = false, can_have_nan = true) AS stored(${names.join(", ")})`;

  const unbounded = new Set(inputs.flatMap((input) => input.unbounded));
  const floats = inputs.length === 1 ? floatsAnsweredByFooter(first.footer) : [];
  const columns = first.footer.columns.map((column, index) => {
    const name = `s${index}`;
    if (first.readPlan.isRead[index] !== true) return name;
    const stored = unbounded.has(index) ? withoutBounds(name) : name;
    return mapLeaves(column, stored, (leaf, sql) =>
      floats.includes(leaf) ? `(${sql} * 1)` : leafSql(first, leaf, sql, column.field.name),
    );
  });
  if (columns.every((sql, index) => sql === names[index])) return from;
  const corrected = columns.map((sql, index) => `${sql} AS s${index}`);
  return `(SELECT ${corrected.join(", ")}, file_index, file_row_number, filename FROM ${from}) AS stored`;
}

/** Fails on a decimal of over 38 digits. DuckDB reads one as a double, which is fit to show but not to copy. */
function refuseWideDecimal(location: string, column: Field, sql: string): string {
  const wide = leafFields([column]).find(
    ({ field: { type } }) => type.kind === "decimal" && type.precision > MAX_DECIMAL_PRECISION,
  );
  if (wide === undefined) return sql;
  const message = `${location} stores ${nameOf(wide)} as ${typeText(wide.field.type)}, and Lakescope keeps only ${MAX_DECIMAL_PRECISION} digits.`;
  const remedy = "Leave the column out, or have the file's writer cast it to a narrower decimal or to text.";
  return `CASE WHEN ${sql} IS NULL THEN ${sql} ELSE ${failure(quoteText(message), { remedy })} END`;
}

/**
 * Opens a file outside any table. Its columns keep DuckDB's types, some of which tables lack. `from` is the result of
 * `parquetFrom`, and `sql` is a query for the columns under their names.
 */
export async function openStandaloneParquet(
  session: Session,
  storage: Storage,
  location: string,
): Promise<{ fields: readonly Field[]; from: string; sql: string }> {
  const input = await openParquet(session, storage, location, standaloneReadPlan);
  // Spark and Hive write instants as INT96, which DuckDB reads with no zone. Outside UTC, that would move them.
  const isInstant = ({ thrift }: Element): boolean =>
    (session.scope.timeZone ?? "UTC") !== "UTC" && physicalTypeOf(thrift) === "int96";
  function withInstants({ field, element, children }: ParquetColumn): Field {
    if (!isNested(field.type))
      return isInstant(element) ? { ...field, type: { kind: "timestamptz" } } : field;
    const inner = children.map(withInstants).values();
    return { ...field, type: mapChildren(field.type, (child) => inner.next().value ?? child) };
  }
  const values = input.footer.columns.map((column, index) =>
    mapLeaves(column, `s${index}`, (leaf, sql) => (isInstant(leaf) ? `timezone('UTC', ${sql})` : sql)),
  );
  const hasInstants = input.footer.leaves.some(isInstant);
  const fields = hasInstants ? input.footer.columns.map(withInstants) : input.footer.fields;
  if (fields.length === 0) throw unsupported(`${location} has no columns.`, "Choose another file.");
  const from = parquetFrom([input]);
  const columns = withSqlNames(fields).map(
    (field, index) =>
      `${refuseWideDecimal(location, field, hasInstants ? (values[index] ?? "") : `s${index}`)} AS ${quoteName(field.name)}`,
  );
  return { fields, from, sql: `SELECT ${columns.join(", ")} FROM ${from}` };
}
