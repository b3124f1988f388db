// What the log folder holds. A full listing is taken, so `_last_checkpoint`, which is only a hint, is not needed.
import { groupBy } from "../../base/collections";
import { pad } from "../../base/time";
import { CHECKPOINT, COMMIT, LOG_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";

export const CHECKPOINT_HINT = "_last_checkpoint";

export interface Checkpoint {
  readonly version: number;
  readonly kind: "classic" | "multi-part" | "V2";
  readonly names: readonly string[];
  /** How many files it should have. */
  readonly partCount: number;
}

export interface LogListing {
  /** Ascending. */
  readonly commits: readonly number[];
  /** Only complete ones, newest first. */
  readonly checkpoints: readonly Checkpoint[];
  /** Multi-part checkpoints that lack a part, which readers ignore. */
  readonly incompleteCheckpoints: readonly Checkpoint[];
  readonly compactions: readonly { readonly from: number; readonly to: number; readonly name: string }[];
  readonly checksums: ReadonlySet<number>;
  /** -1 when there is no table. */
  readonly latest: number;
}

const COMPACTION = /^(\d{20})\.(\d{20})\.compacted\.json$/;

/** What a file holds, going by its name. A checksum and `_last_checkpoint`, the hint, hold no actions. */
export function logFileKind(name: string): "commit" | "compaction" | "checkpoint" | "checksum-or-hint" {
  if (name === CHECKPOINT_HINT || name.endsWith(".crc")) return "checksum-or-hint";
  return COMPACTION.test(name) ? "compaction" : CHECKPOINT.test(name) ? "checkpoint" : "commit";
}

export function logFile(
  root: string,
  version: number,
  suffix: "json" | "crc" | "checkpoint.parquet",
): string {
  return joinLocation(root, LOG_FOLDER, `${pad(version, 20)}.${suffix}`);
}

export function hintFile(root: string): string {
  return joinLocation(root, LOG_FOLDER, CHECKPOINT_HINT);
}

function versionOf(name: string): number {
  return Number(name.slice(0, 20));
}

function checkpointsAmong(names: readonly string[]): Checkpoint[] {
  // The parts of one checkpoint differ only in their part number.
  const groups = groupBy(
    names.filter((name) => CHECKPOINT.test(name)),
    (name) => name.replace(/\.\d{10}(?=\.\d{10}\.)/, ""),
  );
  return [...groups.values()]
    .map((parts): Checkpoint => {
      const [name = "", partCount, uuid] = CHECKPOINT.exec(parts[0] ?? "") ?? [];
      const kind = partCount !== undefined ? "multi-part" : uuid !== undefined ? "V2" : "classic";
      return { version: versionOf(name), kind, names: parts, partCount: Number(partCount ?? 1) };
    })
    .reverse();
}

export async function listLog(storage: Storage, root: string): Promise<LogListing> {
  const names = (await storage.list(joinLocation(root, LOG_FOLDER))).map(({ name }) => name).sort();
  const commits = names.filter((name) => COMMIT.test(name)).map(versionOf);
  const byCompleteness = groupBy(checkpointsAmong(names), (each) => each.names.length === each.partCount);
  const checkpoints = byCompleteness.get(true) ?? [];
  return {
    commits,
    checkpoints,
    incompleteCheckpoints: byCompleteness.get(false) ?? [],
    compactions: names.flatMap((name) => {
      const [, from, to] = COMPACTION.exec(name) ?? [];
      return Number(from) < Number(to) ? [{ from: Number(from), to: Number(to), name }] : [];
    }),
    checksums: new Set(names.filter((name) => /^\d{20}\.crc$/.test(name)).map(versionOf)),
    latest: Math.max(commits.at(-1) ?? -1, checkpoints[0]?.version ?? -1),
  };
}
