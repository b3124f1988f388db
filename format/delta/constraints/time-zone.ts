// Spark turns a filter on a timestamp into one on the partition column that is generated from it, in the session's
// time zone. Such filters would miss rows that were written in another zone than the table's others.
import { TableError, invalid } from "../../base/errors";
import { loadRows, openSession, translateStored } from "../../engine";
import { type Field, type ResolvedField, type Value, fieldByPath, nameOf } from "../../model/schema";
import { cast, quoteName } from "../../sql/duckdb/sql-text";
import type { Snapshot } from "../log/replay";
import { boundFromJson, partitionValue, statisticAt, statisticsOf } from "../log/values";
import { type RowRule, generatedColumns } from "./row-rules";
import type { Work } from "../../model/work";

/** A table's writers share one zone, so a few files show it. */
const FILES_SAMPLED = 1000;
/** Writers round a maximum to milliseconds, some of them upwards. */
const ROUNDING_MICROS = 1000n;

/** Pairs of an instant that a file holds, by its statistics, and the file's value of the generated column. */
function samplesOf({ files, metadata }: Snapshot, instant: ResolvedField, generated: Field): Value[][] {
  return [...files.values()].slice(-FILES_SAMPLED).flatMap((file) => {
    const { minValues, maxValues } = statisticsOf(file);
    const [lower, upper] = [minValues, maxValues].map((section) =>
      boundFromJson(instant.field.type, statisticAt(section, instant, metadata)),
    );
    if (typeof lower !== "bigint" || typeof upper !== "bigint") return [];
    const value = partitionValue(file, generated, metadata) ?? null;
    return [lower, upper - lower > ROUNDING_MICROS ? upper - ROUNDING_MICROS : lower].map((micros) => [
      micros,
      value,
    ]);
  });
}

/** The instant, as the top-level column that holds it. */
function inputSql({ ancestors, field }: ResolvedField, instant: string): string {
  const [top, ...members] = [...ancestors, field];
  const value = members.reduceRight(
    (inner, { name }) => `struct_pack(${quoteName(name)} := ${inner})`,
    instant,
  );
  return `${value} AS ${quoteName(top.name)}`;
}

/** Whether one zone gives every sample its stored value. In UTC, a zone's local time gives that zone's result. */
async function fitsSomeZone(
  { owner, expression, column }: RowRule & { readonly column: Field },
  fields: readonly Field[],
  instant: ResolvedField,
  samples: readonly Value[][],
  signal: AbortSignal,
): Promise<boolean> {
  if (column.type.kind === "timestamptz") return true;
  await using session = await openSession(signal);
  const { sql } = await translateStored(session, expression, owner, fields);
  const input = inputSql(instant, "timezone('UTC', timezone(name, c0))");
  const zones = await session.count(
    `SELECT count(*) FROM (SELECT 1 FROM (SELECT ${input}, c1 AS lakescope_stored, name AS lakescope_zone
     FROM ${await loadRows(session, [instant.field, column], samples)}, pg_timezone_names())
     GROUP BY lakescope_zone HAVING bool_and(lakescope_stored IS NOT DISTINCT FROM ${cast(sql, column.type)}))`,
  );
  return zones > 0;
}

/**
 * Refuses new rows if the table's files show that a generated partition column is computed in another zone. An update
 * is allowed if it has `assigned` only other columns, as it then keeps the stored values.
 */
export async function ensureGeneratedInZone(
  snapshot: Snapshot,
  { signal, scope }: Work,
  assigned?: readonly Field[],
): Promise<void> {
  const { fields, partitionFields } = snapshot.metadata;
  for (const { owner, expression, column } of generatedColumns(snapshot.metadata)) {
    if (!partitionFields.includes(column)) continue;
    await using session = await openSession(signal, scope);
    const { sql, columns } = await translateStored(session, expression, owner, fields);
    // Spark derives filters only from expressions of one column.
    const [instant, ...others] = columns.map((path) => fieldByPath(fields, path));
    if (instant?.field.type.kind !== "timestamptz" || others.some((other) => other?.field !== instant.field))
      continue;
    const [top] = [...instant.ancestors, instant.field];
    if (assigned?.some((field) => field === top || field === column) === false) continue;
    const samples = samplesOf(snapshot, instant, column);
    if (samples.length === 0) continue;

    const differing = await session.count(
      `SELECT count(*) FROM (SELECT ${inputSql(instant, "c0")}, c1 AS lakescope_stored
       FROM ${await loadRows(session, [instant.field, column], samples)})
       WHERE lakescope_stored IS DISTINCT FROM ${cast(sql, column.type)}`,
    );
    if (differing === 0) continue;
    const message = `${owner} (${expression}) was computed in a time zone other than ${scope?.timeZone ?? "UTC"}. Lakescope would put rows in partitions where that zone's filters on ${nameOf(instant)} miss them.`;
    if (await fitsSomeZone({ owner, expression, column }, fields, instant, samples, signal))
      throw invalid(
        message,
        "Put SET TIME ZONE before the statement, with the zone of the table's other writers.",
      );
    throw new TableError({
      code: "unsupported",
      message,
      remedy:
        "No one zone fits all the table's files. Make the change with Spark, in the zone of its readers.",
      isLimit: true,
    });
  }
}
