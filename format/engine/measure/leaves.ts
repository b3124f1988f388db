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

/** These two bound the memory of a scan, which has a hash table for each leaf. */
const LEAVES_PER_SCAN = 24;
const DISTINCT_VALUES_PER_SCAN = 4_800_000;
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
  const own = Array.from({ length: Math.ceil(leaves.length / LEAVES_PER_SCAN) }, (_, index) => ({
    from,
    leaves: leaves.slice(index * LEAVES_PER_SCAN, (index + 1) * LEAVES_PER_SCAN),
  }));
  return [...own, ...inner];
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
  const groups = groupsOf(
    sql,
    fields.map((field, at) => [field, `c${at}`]),
  );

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
    const mostDistinct = Math.min(MOST_DISTINCT_VALUES, DISTINCT_VALUES_PER_SCAN / leaves.length);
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
