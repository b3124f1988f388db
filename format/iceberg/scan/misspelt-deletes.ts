// A position delete applies only to the path that it spells exactly. These find the file that one was meant for.
import { posix } from "node:path";
import { unescape } from "node:querystring";
import { groupBy } from "../../base/collections";
import type { PathRange } from "./delete-index";

/** What decides whether a delete could apply to a data file, if it spelled the path alike. */
interface Scoped {
  readonly partitionKey: string;
  readonly sequenceNumber: bigint;
}

export interface Misspelling<Data> {
  /** The path as the delete has it. */
  readonly spelled: string;
  readonly data: Data;
}

/** A path's folder and name, which stay the same under another scheme, host, mount or escaping. */
function tailOf(path: string): string {
  return posix.normalize(unescape(path).replaceAll("\\", "/")).split("/").slice(-2).join("/");
}

/** The paths that a delete's entry shows without its file being read. */
export function boundingPaths({ lower, upper }: PathRange = {}): string[] {
  return [lower, upper].filter((bound) => typeof bound === "string");
}

/** Returns a function that gives the live data files which a delete, naming `paths`, misses by spelling alone. */
export function misspellingsAmong<Data extends Scoped & { readonly path: string }>(
  live: readonly Data[],
): (deletes: Scoped, paths: readonly string[]) => Misspelling<Data>[] {
  const exact = new Set(live.map(({ path }) => path));
  let byTail: Map<string, Data[]> | undefined;
  return (deletes, paths) =>
    [...new Set(paths)]
      .filter((path) => !exact.has(path))
      .flatMap((spelled) => {
        byTail ??= groupBy(live, ({ path }) => tailOf(path));
        return (byTail.get(tailOf(spelled)) ?? [])
          .filter(
            ({ partitionKey, sequenceNumber }) =>
              partitionKey === deletes.partitionKey && sequenceNumber <= deletes.sequenceNumber,
          )
          .map((data) => ({ spelled, data }));
      });
}
