// Detects a truncated manifest list. One cut between two blocks is valid Avro, and nothing records its length, so
// only the snapshot's summary shows that manifests are gone. A summary that is merely wrong must not fail a read.
import { sumOf } from "../../base/collections";
import { countText, numberText } from "../../base/display";
import type { Snapshot } from "../metadata/metadata";
import { summaryCount } from "../metadata/versions";
import { type ContentFile, MANIFEST_CONTENTS, type Manifest, type StatusCounts } from "./model";

type Content = Manifest["content"];

/** A snapshot's live files, and the records in them. */
export type FileTotals = Readonly<Record<Content, { readonly files: number; readonly rows: number }>>;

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

export function totalsOfFiles(files: readonly Pick<ContentFile, "content" | "recordCount">[]): FileTotals {
  const count = (isData: boolean): FileTotals[Content] => {
    const alike = files.filter(({ content }) => (content === "data") === isData);
    return { files: alike.length, rows: sumOf(alike, ({ recordCount }) => recordCount) };
  };
  return { data: count(true), deletes: count(false) };
}

/** Undefined when the list omits a file count, as v1 allows. An omitted row count gives NaN. */
export function totalsInList(manifests: readonly Manifest[]): FileTotals | undefined {
  const live = ({ added = NaN, existing = NaN }: StatusCounts): number => added + existing;
  const count = (content: Content): FileTotals[Content] => {
    const alike = manifests.filter((manifest) => manifest.content === content);
    return { files: sumOf(alike, ({ files }) => live(files)), rows: sumOf(alike, ({ rows }) => live(rows)) };
  };
  const totals = { data: count("data"), deletes: count("deletes") };
  return Number.isNaN(totals.data.files + totals.deletes.files) ? undefined : totals;
}

/** How many files the snapshot should have. Undefined if it has enough, or a wrong summary explains the gap. */
async function expectedFiles(
  snapshot: Snapshot,
  content: Content,
  found: FileTotals,
  parentTotals: () => Promise<FileTotals | undefined>,
): Promise<number | undefined> {
  const keys = SUMMARY_KEYS[content];
  const { files, rows } = found[content];
  const [total, added = 0, removed = 0] = [keys.total, keys.added, keys.removed].map((key) =>
    summaryCount(snapshot, key),
  );

  if (total === undefined) {
    // Without totals, all that is certain is that an append keeps its parent's data files.
    if (content === "deletes") return files < added ? added : undefined;
    const operation = snapshot.summary.get("operation");
    const keepsParent = operation === "append" || (operation === "replace" && files === 0 && removed === 0);
    const minimum = added + (keepsParent ? ((await parentTotals())?.data.files ?? 0) : 0);
    return files < minimum ? minimum : undefined;
  }
  if (files >= total) return undefined;
  if (rows >= sumOf(keys.rows, (key) => summaryCount(snapshot, key) ?? NaN)) return undefined;

  // Each commit derives its totals from its parent's, so one writer's mistake persists. The added and removed counts
  // are the commit's own, so check those against the parent's real files.
  const parent = await parentTotals();
  const isExplained = parent !== undefined && parent[content].files + added - removed === files;
  const isEmptyRoot =
    found.data.files + found.deletes.files + added + removed === 0 && snapshot.parentId === undefined;
  return isExplained && !isEmptyRoot ? undefined : total;
}

/**
 * A phrase that says how many files are missing, if any are. `parentTotals` is called only when the counts disagree,
 * and gives undefined when the parent is gone.
 */
export async function truncationProblem(
  snapshot: Snapshot,
  found: FileTotals,
  parentTotals: () => Promise<FileTotals | undefined>,
): Promise<string | undefined> {
  for (const content of MANIFEST_CONTENTS) {
    const expected = await expectedFiles(snapshot, content, found, parentTotals);
    if (expected === undefined) continue;
    const reachable = countText(found[content].files, content === "data" ? "data file" : "delete file");
    return `it seems cut short, as ${reachable} can be reached of the ${numberText(expected)} in its snapshot`;
  }
  return undefined;
}
