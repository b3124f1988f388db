// A position delete applies only to the exact path that it holds. One that writes the path with another scheme, host,
// mount or escaping is "misspelt", and deletes nothing. This finds the data file that it was meant for.
import { posix } from "node:path";
import { unescape } from "node:querystring";
import { groupBy } from "../../base/collections";
import type { PathRange } from "./delete-index";

/** Besides the path, these decide whether a delete applies to a data file. */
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

/** The paths that are known from a delete's manifest entry, without reading its file. */
export function boundingPaths({ lower, upper }: PathRange = {}): string[] {
  return [lower, upper].filter((bound) => typeof bound === "string");
}

/** Returns a function that finds the data files which a delete misses only by the spelling of `paths`. */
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
