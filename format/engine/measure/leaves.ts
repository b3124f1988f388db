// Counts, ranges and histograms of every leaf over a version's live rows. Each column is read twice.
import type { Scan, ScanFile } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { Work } from "../../model/work";
import { memberAt, withSqlNames } from "../../sql/duckdb/sql-text";
import { readLiveRows } from "../read/relation";
import { type Session, openSession } from "../session/session";
import {
  type Aggregates,
  type Leaf,
  type LeafMeasures,
  type MeasureChoices,
  type Results,
  firstAggregates,
  secondScan,
} from "./leaf-queries";

// A scan has a hash table for each leaf in each thread, and DuckDB cannot spill many at once.
const MOST_LEAVES_PER_SCAN = 24;
const BYTES_PER_HASH_TABLE = 32 * 1024 * 1024;
const DISTINCT_VALUES_PER_LEAF = 200_000;
const MOST_DISTINCT_VALUES = 1_000_000;

/** Leaves that have one value in each row of a query. */
interface LeafGroup {
  readonly from: string;
  readonly leaves: readonly Leaf[];
}

/** The leaves of a query's columns. Those under a list or a map come from a query with a row for each element. */
function groupsOf(from: string, columns: readonly (readonly [Field, string])[]): LeafGroup[] {
  const leaves: Leaf[] = [];
  const inner: LeafGroup[] = [];
  function visit({ id, type }: Field, sql: string): void {
    if (type.kind === "struct") type.fields.forEach((member, at) => visit(member, memberAt(sql, at)));
    else if (type.kind === "list")
      inner.push(...groupsOf(`SELECT unnest(${sql}) AS item FROM (${from})`, [[type.element, "item"]]));
    else if (type.kind === "map") {
      const entries = [type.key, type.value].map((part, at) => [part, memberAt("entry", at)] as const);
      inner.push(...groupsOf(`SELECT unnest(map_entries(${sql})) AS entry FROM (${from})`, entries));
    } else leaves.push({ id, type, sql });
  }
  for (const [field, sql] of columns) visit(field, sql);
  return [{ from, leaves }, ...inner];
}

function split({ from, leaves }: LeafGroup, size: number): LeafGroup[] {
  return Array.from({ length: Math.ceil(leaves.length / size) }, (_, index) => ({
    from,
    leaves: leaves.slice(index * size, (index + 1) * size),
  }));
}

async function leavesPerScan(session: Session): Promise<number> {
  const bytes = await session.count(
    "SELECT parse_formatted_bytes(current_setting('memory_limit')) // current_setting('threads')",
  );
  return Math.max(1, Math.min(MOST_LEAVES_PER_SCAN, Math.floor(bytes / BYTES_PER_HASH_TABLE)));
}

/** Runs the aggregates of several leaves as one query. */
async function aggregate(session: Session, from: string, each: readonly Aggregates[]): Promise<Results[]> {
  const named = each.map((aggregates) => Object.entries(aggregates).filter(([, sql]) => sql !== undefined));
  const list = named.flat().map(([, sql]) => sql);
  const [row = []] = list.length === 0 ? [] : await session.rows(`SELECT ${list.join(", ")} FROM (${from})`);
  const cells = row.values();
  return named.map((entries) => Object.fromEntries(entries.map(([name]) => [name, cells.next().value])));
}

export async function measureLeaves(
  scan: Scan,
  files: readonly ScanFile[],
  choices: MeasureChoices,
  { signal, report }: Work,
): Promise<{ rows: number; leaves: ReadonlyMap<number, LeafMeasures> }> {
  await using session = await openSession(signal);
  report({ message: "Opening files" });
  const fields = withSqlNames(scan.fields);
  const { sql } = await readLiveRows(session, scan, files, fields);
  const size = await leavesPerScan(session);
  const columns = fields.map((field, at) => [field, `c${at}`] as const);
  const groups = groupsOf(sql, columns).flatMap((group) => split(group, size));

  let scansDone = 0;
  async function scanFor(from: string, each: readonly Aggregates[]): Promise<Results[]> {
    session.onProgress = (fraction) =>
      report({ message: "Reading rows", fraction: (scansDone + fraction) / (2 * groups.length) });
    session.onProgress(0);
    const results = await aggregate(session, from, each);
    scansDone++;
    return results;
  }

  const measured = new Map<number, LeafMeasures>();
  let rows: number | undefined;
  for (const { from, leaves } of groups) {
    const first = await scanFor(
      from,
      leaves.map((leaf) => firstAggregates(leaf, choices)),
    );
    if (from === sql) rows = Number(first[0]?.total);
    const mostDistinct = Math.min(MOST_DISTINCT_VALUES, (DISTINCT_VALUES_PER_LEAF * size) / leaves.length);
    const plans = leaves.map((leaf, at) => ({
      id: leaf.id,
      ...secondScan(leaf, first[at] ?? {}, choices, mostDistinct),
    }));
    const second = await scanFor(
      from,
      plans.map(({ aggregates }) => aggregates),
    );
    plans.forEach(({ id, measures }, at) => measured.set(id, measures(second[at] ?? {})));
  }
  session.onProgress = undefined;
  return { rows: rows ?? (await session.count(`SELECT count(*) FROM (${sql})`)), leaves: measured };
}
