// Spark turns a filter on a timestamp into one on the partition column that is generated from it, in the session's
// time zone. Lakescope works in UTC, so in a table that is used in another zone, such filters would miss its rows.
import { TableError } from "../../base/errors";
import { loadRows, openSession, translateStored } from "../../engine";
import { type Field, type ResolvedField, type Value, fieldByPath, nameOf } from "../../model/schema";
import { cast, quoteName } from "../../sql/duckdb/sql-text";
import type { Snapshot } from "../log/replay";
import { boundFromJson, partitionValue, statisticAt, statisticsOf } from "../log/values";
import { generatedColumns } from "./row-rules";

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

/**
 * Refuses new rows if the table's files show that a generated partition column is computed in another zone. An update
 * is allowed if it has `assigned` only other columns, as it then keeps the stored values.
 */
export async function ensureGeneratedInUtc(
  snapshot: Snapshot,
  signal: AbortSignal,
  assigned?: readonly Field[],
): Promise<void> {
  const { fields, partitionFields } = snapshot.metadata;
  for (const { owner, expression, column } of generatedColumns(snapshot.metadata)) {
    if (!partitionFields.includes(column)) continue;
    await using session = await openSession(signal);
    const { sql, columns } = await translateStored(session, expression, owner, fields);
    // Spark derives filters only from expressions of one column.
    const [instant, ...others] = columns.map((path) => fieldByPath(fields, path));
    if (instant?.field.type.kind !== "timestamptz" || others.some((other) => other?.field !== instant.field))
      continue;
    const [top, ...members] = [...instant.ancestors, instant.field];
    if (assigned?.some((field) => field === top || field === column) === false) continue;
    const samples = samplesOf(snapshot, instant, column);
    if (samples.length === 0) continue;

    const input = members.reduceRight(
      (inner, { name }) => `struct_pack(${quoteName(name)} := ${inner})`,
      "c0",
    );
    const differing = await session.count(
      `SELECT count(*) FROM (SELECT ${input} AS ${quoteName(top.name)}, c1 AS lakescope_stored
       FROM ${await loadRows(session, [instant.field, column], samples)})
       WHERE lakescope_stored IS DISTINCT FROM ${cast(sql, column.type)}`,
    );
    if (differing === 0) continue;
    throw new TableError({
      code: "unsupported",
      message: `${owner} (${expression}) was computed in a time zone other than UTC. Lakescope would put rows in partitions where that zone's filters on ${nameOf(instant)} miss them.`,
      remedy: "Make the change with Spark, in the zone of the table's other writers.",
      isLimit: true,
    });
  }
}
