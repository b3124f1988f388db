// How large a file would be, found by writing rows of the sample as the rewrite would write them.
import { rm, stat } from "node:fs/promises";
import type { WriteOptions } from "../../model/file-layout";
import type { Session } from "../session/session";
import { copyRows } from "../write/write";
import type { ArrangedSample } from "./arrange";

/** Fewer rows than this say little about how many would compress. */
const MIN_ROWS = 256;
/** Row sizes vary along the sort order, so the sample is measured in this many separate zones. */
const ZONES = 8;
/** A zone is measured at row counts that are powers of this, since small files have more overhead and compress less. */
const SIZE_RATIO = 4;
/** Beyond about a row group, size grows in step with rows. */
const MAX_ROWS = 131_072;

/** The bytes of a file of `rows` rows, of which the sample has those from `from` up to `to`. */
export type Sizer = (from: number, to: number, rows: number) => Promise<number>;

export function sizerOf(session: Session, { table, changes }: ArrangedSample, writing: WriteOptions): Sizer {
  const sampled = changes.length;
  const top = Math.min(sampled, MAX_ROWS);
  const measured = new Map<string, number>();

  /** The bytes a row takes when `kept` of `count` rows, evenly spaced, are written. */
  async function rowBytes(from: number, count: number, kept = count): Promise<number> {
    const run = `FROM ${table} WHERE rowid >= ${from} AND rowid < ${from + count} AND rowid * ${kept} % ${count} < ${kept}`;
    let size = measured.get(run);
    if (size === undefined) {
      const path = await copyRows(session, run, writing);
      measured.set(run, (size = (await stat(path)).size));
      await rm(path);
    }
    return size / kept;
  }

  function zoneRowBytes(at: number, count: number, kept = count): Promise<number> {
    const middle = ((Math.floor((at * ZONES) / sampled) + 0.5) * sampled) / ZONES;
    return rowBytes(Math.max(0, Math.min(sampled - count, Math.round(middle - count / 2))), count, kept);
  }

  /**
   * Sampled rows compress worse than adjacent ones. The factor is measured by sampling a full-length run at the same
   * rate.
   */
  async function byOwnRows(from: number, count: number, rows: number): Promise<number> {
    const rounded = (amount: number): number => Math.min(top, 2 ** Math.round(Math.log2(amount)));
    const [full, thin] = [rounded(rows), rounded(count)];
    const gain = full > thin ? (await zoneRowBytes(from, full)) / (await zoneRowBytes(from, full, thin)) : 1;
    return rows * (await rowBytes(from, count)) * gain;
  }

  async function byZone(at: number, rows: number): Promise<number> {
    if (rows >= top) return rows * (await zoneRowBytes(at, top));
    let below = 1;
    while (below * SIZE_RATIO <= rows) below *= SIZE_RATIO;
    const above = Math.min(top, below * SIZE_RATIO);
    const [least, most] = [below * (await zoneRowBytes(at, below)), above * (await zoneRowBytes(at, above))];
    return above === below ? least : least + ((most - least) * (rows - below)) / (above - below);
  }

  return (from, to, rows) => (to - from >= MIN_ROWS ? byOwnRows(from, to - from, rows) : byZone(from, rows));
}
