// How large a file would be, found by writing rows of the sample as the rewrite would write them.
import { rm, stat } from "node:fs/promises";
import type { Session } from "../session/session";
import type { Arranged } from "./arrange";
import type { WriteOptions } from "../../model/file-layout";
import { copyRows } from "../write/write";

/** Fewer rows than this say little about how many would compress. */
const FEWEST_ROWS = 256;
/** Rows differ in width from one part of the order to another, so each part is measured by itself. */
const ZONES = 8;
/** A zone is measured at powers of this many rows, since small files have more overhead and compress less. */
const RUNG = 4;
/** Beyond about a row group, size grows in step with rows. */
const MOST_ROWS = 131_072;

/** The bytes of a file of `rows` rows, of which the sample has those from `from` up to `to`. */
export type Sizer = (from: number, to: number, rows: number) => Promise<number>;

export function sizerOf(session: Session, { table, changes }: Arranged, writing: WriteOptions): Sizer {
  const sampled = changes.length;
  const top = Math.min(sampled, MOST_ROWS);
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

  /** Thinned rows compress worse. By how much is found by thinning a run of the file's full length as far. */
  async function byOwnRows(from: number, count: number, rows: number): Promise<number> {
    const rounded = (amount: number): number => Math.min(top, 2 ** Math.round(Math.log2(amount)));
    const [full, thin] = [rounded(rows), rounded(count)];
    const gain = full > thin ? (await zoneRowBytes(from, full)) / (await zoneRowBytes(from, full, thin)) : 1;
    return rows * (await rowBytes(from, count)) * gain;
  }

  async function byZone(at: number, rows: number): Promise<number> {
    if (rows >= top) return rows * (await zoneRowBytes(at, top));
    let below = 1;
    while (below * RUNG <= rows) below *= RUNG;
    const above = Math.min(top, below * RUNG);
    const [least, most] = [below * (await zoneRowBytes(at, below)), above * (await zoneRowBytes(at, above))];
    return above === below ? least : least + ((most - least) * (rows - below)) / (above - below);
  }

  return (from, to, rows) =>
    to - from >= FEWEST_ROWS ? byOwnRows(from, to - from, rows) : byZone(from, rows);
}
