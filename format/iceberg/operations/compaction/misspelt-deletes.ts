// A position delete that misspells its data file's path removes no row. It is the only record of which rows were
// meant to be deleted, so maintenance keeps it for as long as that data file is live.
import { TableError } from "../../../base/errors";
import { summarizePositionDeletes } from "../../../engine";
import { fileName } from "../../../storage/location";
import type { ManifestEntry } from "../../manifests/model";
import { partitionKeyOf, pathRangeOf } from "../../scan/delete-index";
import type { LiveFiles } from "../../scan/live-files";
import { boundingPaths, misspellingsAmong } from "../../scan/misspelt-deletes";
import { readableFile } from "../../scan/scan";

/** The data files that each misspelt delete was meant for. */
type MisspeltDeletes = ReadonlyMap<ManifestEntry, readonly ManifestEntry[]>;

/** Reads the paths in the delete files that may name several data files. An unreadable file gives no paths. */
async function readPaths(
  { source, index }: LiveFiles,
  deletes: readonly ManifestEntry[],
  signal: AbortSignal,
): Promise<Map<ManifestEntry, readonly string[]>> {
  const untargeted = deletes.filter((entry) => index.targetOf(entry) === undefined);
  if (untargeted.length === 0) return new Map();
  const files = untargeted.map(({ file }) => readableFile(source, file));
  const results = await summarizePositionDeletes(source.storage, files, signal);
  return new Map(
    untargeted.map((entry, at) => {
      const result = results[at];
      return [entry, result instanceof TableError ? [] : (result?.paths ?? [])];
    }),
  );
}

export async function findMisspelt(
  live: LiveFiles,
  deletes: readonly ManifestEntry[],
  signal: AbortSignal,
): Promise<MisspeltDeletes> {
  const positional = deletes.filter(({ file }) => file.content === "position-deletes");
  if (positional.length === 0) return new Map();
  const paths = await readPaths(live, positional, signal);
  const scopeOf = (entry: ManifestEntry): { partitionKey: string; sequenceNumber: bigint } => ({
    partitionKey: partitionKeyOf(entry),
    sequenceNumber: entry.sequenceNumber,
  });
  const find = misspellingsAmong(
    live.data.map((entry) => ({ ...scopeOf(entry), path: entry.file.path, entry })),
  );
  return new Map(
    positional.flatMap((entry) => {
      const missed = find(scopeOf(entry), paths.get(entry) ?? boundingPaths(pathRangeOf(entry)));
      return missed.length === 0 ? [] : [[entry, missed.map(({ data }) => data.entry)] as const];
    }),
  );
}

/** `outcome` is a sentence on what the change does about it. */
export function misspellingWarnings(misspelt: MisspeltDeletes, outcome: string): string[] {
  const [deletes, [data] = []] = [...misspelt][0] ?? [];
  if (deletes === undefined || data === undefined) return [];
  const others = misspelt.size > 1 ? ", like other delete files," : "";
  return [
    `${fileName(deletes.file.path)}${others} spells the path of ${fileName(data.file.path)} otherwise than the table does, so its rows are not deleted. ${outcome}`,
  ];
}
