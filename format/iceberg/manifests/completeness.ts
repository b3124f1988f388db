// A manifest list cut off between two blocks is valid Avro, and nothing records its length. Only the snapshot's
// summary can tell that manifests are gone. Writers also get summaries wrong, which must not make a table unreadable.
import { sumOf } from "../../base/collections";
import { countText, numberText } from "../../base/display";
import type { Snapshot } from "../metadata/metadata";
import { summaryCount } from "../metadata/versions";
import { type ContentFile, MANIFEST_CONTENTS, type Manifest, type StatusCounts } from "./model";

type Content = Manifest["content"];

/** A snapshot's live files, and the records in them. */
export type Tally = Readonly<Record<Content, { readonly files: number; readonly rows: number }>>;

const SUMMARY_KEYS = {
  data: {
    total: "total-data-files",
    added: "added-data-files",
    removed: "deleted-data-files",
    rows: ["total-records"],
  },
  deletes: {
    total: "total-delete-files",
    added: "added-delete-files",
    removed: "removed-delete-files",
    rows: ["total-position-deletes", "total-equality-deletes"],
  },
} as const;

export function tallyOf(files: readonly Pick<ContentFile, "content" | "recordCount">[]): Tally {
  const count = (isData: boolean): Tally[Content] => {
    const alike = files.filter(({ content }) => (content === "data") === isData);
    return { files: alike.length, rows: sumOf(alike, ({ recordCount }) => recordCount) };
  };
  return { data: count(true), deletes: count(false) };
}

/** Undefined when the list leaves out a count of files, as v1 allows. Rows that it leaves out count as NaN. */
export function listedTally(manifests: readonly Manifest[]): Tally | undefined {
  const live = ({ added = NaN, existing = NaN }: StatusCounts): number => added + existing;
  const count = (content: Content): Tally[Content] => {
    const alike = manifests.filter((manifest) => manifest.content === content);
    return { files: sumOf(alike, ({ files }) => live(files)), rows: sumOf(alike, ({ rows }) => live(rows)) };
  };
  const tally = { data: count("data"), deletes: count("deletes") };
  return Number.isNaN(tally.data.files + tally.deletes.files) ? undefined : tally;
}

/** The number of files that the snapshot should have, if it has fewer and a wrong summary does not explain that. */
async function expectedFiles(
  snapshot: Snapshot,
  content: Content,
  held: Tally,
  parentTally: () => Promise<Tally | undefined>,
): Promise<number | undefined> {
  const keys = SUMMARY_KEYS[content];
  const { files, rows } = held[content];
  const [total, added = 0, removed = 0] = [keys.total, keys.added, keys.removed].map((key) =>
    summaryCount(snapshot, key),
  );

  if (total === undefined) {
    // With no totals, only an append is sure to keep its parent's files, and not even its delete files.
    if (content === "deletes") return files < added ? added : undefined;
    const operation = snapshot.summary.get("operation");
    const kept = operation === "append" || (operation === "replace" && files === 0 && removed === 0);
    const least = added + (kept ? ((await parentTally())?.data.files ?? 0) : 0);
    return files < least ? least : undefined;
  }
  if (files >= total) return undefined;
  if (rows >= sumOf(keys.rows, (key) => summaryCount(snapshot, key) ?? NaN)) return undefined;

  // Totals are carried from commit to commit, so one writer's slip stays in them. The change itself is fresh.
  const parent = await parentTally();
  const isExplained = parent !== undefined && parent[content].files + added - removed === files;
  const isBare =
    held.data.files + held.deletes.files + added + removed === 0 && snapshot.parentId === undefined;
  return isExplained && !isBare ? undefined : total;
}

/** A phrase for what is lost. `parentTally` is called only in doubt, and gives undefined when the parent is gone. */
export async function shortfallOf(
  snapshot: Snapshot,
  held: Tally,
  parentTally: () => Promise<Tally | undefined>,
): Promise<string | undefined> {
  for (const content of MANIFEST_CONTENTS) {
    const expected = await expectedFiles(snapshot, content, held, parentTally);
    if (expected === undefined) continue;
    const found = countText(held[content].files, content === "data" ? "data file" : "delete file");
    return `it seems cut short, as ${found} can be reached of the ${numberText(expected)} in its snapshot`;
  }
  return undefined;
}
