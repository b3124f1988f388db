// A table's files before and after a rewrite: by partition, by size, and in total.
import { groupBy, sumOf } from "../../base/collections";
import { bytesText, countText, numberText } from "../../base/display";
import type { Comparison, Figure, Preview, SizeBand } from "../../model/preview";
import type { Cell } from "../../model/value";
import { comparedRow } from "./comparison";

/** Files of about one size, in one partition. */
export interface SizedFiles {
  /** Such as `region=eu`. Empty if the files are not partitioned. */
  readonly partition: string;
  readonly files: number;
  readonly bytes: number;
}

export type LayoutPreview = Pick<Preview, "comparisons" | "fileSizes" | "figures">;

const MB = 1024 ** 2;
const BAND_STARTS = [
  0,
  MB / 256,
  MB / 64,
  MB / 16,
  MB / 4,
  MB,
  4 * MB,
  16 * MB,
  64 * MB,
  256 * MB,
  1024 * MB,
];

/** The most partitions that are listed of each kind: changed, removed, added and unchanged. */
const PARTITIONS_SHOWN = 250;

const filesIn = (sized: readonly SizedFiles[]): number => Math.round(sumOf(sized, ({ files }) => files));
const bytesIn = (sized: readonly SizedFiles[]): number => Math.round(sumOf(sized, ({ bytes }) => bytes));

/** The files that a rewrite cuts so many bytes into. */
export function cutInto(partition: string, bytes: number, targetBytes: number): SizedFiles {
  return { partition, files: Math.ceil(bytes / targetBytes), bytes };
}

/** From the band of the smallest file to the one after the largest, which says where the largest ends. */
function sizeBands(before: readonly SizedFiles[], after: readonly SizedFiles[]): SizeBand[] {
  const bandOf = ({ files, bytes }: SizedFiles): number =>
    BAND_STARTS.findLastIndex((start) => start <= bytes / files);
  const [was, is] = [groupBy(before, bandOf), groupBy(after, bandOf)];
  const bands = BAND_STARTS.map((fromBytes, band) => ({
    fromBytes,
    before: filesIn(was.get(band) ?? []),
    after: filesIn(is.get(band) ?? []),
  }));
  const isUsed = (band: SizeBand): boolean => band.before + band.after > 0;
  return bands.slice(bands.findIndex(isUsed), bands.findLastIndex(isUsed) + 2);
}

function totalsByPartition(sized: readonly SizedFiles[]): Map<string, Cell[]> {
  const groups = groupBy(
    sized.filter(({ files }) => files > 0),
    ({ partition }) => partition,
  );
  return new Map(
    Array.from(groups, ([partition, group]) => {
      const [files, bytes] = [filesIn(group), bytesIn(group)];
      const cells = [
        partition || "(unpartitioned)",
        files,
        bytesText(bytes),
        bytesText(Math.round(bytes / files)),
      ];
      return [partition, cells];
    }),
  );
}

function partitionsComparison(was: Map<string, Cell[]>, is: Map<string, Cell[]>, note: string): Comparison {
  const names = [...new Set([...was.keys(), ...is.keys()])].sort(
    new Intl.Collator("en", { numeric: true }).compare,
  );
  const byChange = groupBy(
    names.map((name) => comparedRow(was.get(name), is.get(name))),
    ({ change }) => change,
  );
  const rows = (["updated", "deleted", "inserted", undefined] as const).flatMap(
    (change) => byChange.get(change)?.slice(0, PARTITIONS_SHOWN) ?? [],
  );
  const cut = ` The list has ${numberText(rows.length)} of ${countText(names.length, "partition")}.`;
  return {
    title: "Partitions",
    columns: [
      { name: "partition", type: "string" },
      { name: "files", type: "int" },
      { name: "size", type: "string" },
      { name: "average file", type: "string" },
    ],
    rows,
    note: rows.length < names.length ? note + cut : note,
  };
}

interface LayoutText {
  /** Why the numbers afterwards are estimates. */
  readonly note: string;
  /** Follows the name of each figure, as `once rewritten` does. */
  readonly when?: string;
  /** By default, the files are data files. Only those have `fileSizes`. */
  readonly areDeletes?: boolean;
}

export function layoutPreview(
  before: readonly SizedFiles[],
  after: readonly SizedFiles[],
  { note, when, areDeletes = false }: LayoutText,
): Required<Omit<LayoutPreview, "fileSizes">> & LayoutPreview {
  const [was, is] = [totalsByPartition(before), totalsByPartition(after)];
  const figures: Figure[] = [
    { name: areDeletes ? "Delete files" : "Data files", before: filesIn(before), after: filesIn(after) },
    {
      name: areDeletes ? "Size of deletes" : "Size",
      unit: "bytes",
      before: bytesIn(before),
      after: bytesIn(after),
    },
    ...(was.size === is.size || areDeletes ? [] : [{ name: "Partitions", before: was.size, after: is.size }]),
  ];
  return {
    comparisons: [partitionsComparison(was, is, note)],
    fileSizes: areDeletes ? undefined : sizeBands(before, after),
    figures: figures.map((figure) => ({
      ...figure,
      name: when === undefined ? figure.name : `${figure.name} ${when}`,
      isEstimate: true,
    })),
  };
}

export const REWRITE_NOTE =
  "The numbers afterwards are estimates, from the sizes of the old files. Merged files often compress better.";
