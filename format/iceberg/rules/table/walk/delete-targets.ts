// Which data files of a snapshot its position deletes and deletion vectors name.
import { onlyPathIn } from "../../../scan/delete-index";
import { type Misspelling, boundingPaths, misspellingsAmong } from "../../../scan/misspelt-deletes";
import type { LiveFile, Visit } from "./visit";

interface DeleteTargets {
  readonly deletes: LiveFile;
  /** The live data files that it names and is new enough for. Undefined when only its rows could tell. */
  readonly targets: readonly LiveFile[] | undefined;
}

export function misspeltIn({
  live,
  contents,
}: Visit<"head">): (Misspelling<LiveFile> & { deletes: LiveFile })[] {
  const positional = live.filter(({ content }) => content === "position-deletes");
  if (positional.length === 0) return [];
  const find = misspellingsAmong(live.filter(({ content }) => content === "data"));
  return positional.flatMap((deletes) => {
    const paths = [...boundingPaths(deletes.targets), ...(contents.get(deletes.key)?.paths ?? [])];
    return find(deletes, paths).map((misspelling) => ({ ...misspelling, deletes }));
  });
}

export function deleteTargetsOf({ live, contents }: Visit<"head">): DeleteTargets[] {
  const positional = live.filter(({ content }) => content === "position-deletes");
  if (positional.length === 0) return [];
  const byPath = new Map(live.filter(({ content }) => content === "data").map((data) => [data.path, data]));
  return positional.map((deletes) => {
    const only = onlyPathIn(deletes.targets);
    const paths = only === undefined ? contents.get(deletes.key)?.paths : [only];
    const targets = paths?.flatMap((path) => byPath.get(path) ?? []);
    return { deletes, targets: targets?.filter((data) => data.sequenceNumber <= deletes.sequenceNumber) };
  });
}
