// The figures, layouts and lists of Maintain's steps, as those of one change.
import { groupBy, sumOf } from "../../base/collections";
import { VERSIONS_LOST } from "../../common/cleanup/plan";
import type { Figure, Listing, Preview } from "../../model/preview";

interface PreviewedStep {
  readonly title: string;
  readonly preview: Preview;
}

/** One list of the steps' own, with the columns that they all have. */
function joined(title: string, lists: readonly (readonly [step: string, Listing])[]): Listing | undefined {
  const [first] = lists;
  if (first === undefined) return undefined;
  const positionIn = ({ columns }: Listing, wanted: string): number =>
    columns.findIndex(({ name }) => name === wanted);
  const columns = first[1].columns.filter(({ name }) =>
    lists.every(([, list]) => positionIn(list, name) >= 0),
  );
  return {
    title,
    columns: [...columns, { name: "step", type: "string" }],
    rows: lists.flatMap(([step, list]) => {
      const positions = columns.map(({ name }) => positionIn(list, name));
      return list.rows.map((row) => [...positions.map((position) => row[position] ?? null), step]);
    }),
  };
}

/** Amounts of one name add up, such as the space that each step frees. */
function totals(figures: readonly Figure[]): Figure[] {
  return [...groupBy(figures, ({ name }) => name).values()].flatMap(([first, ...rest]) => {
    if (first === undefined) return [];
    const isEstimate = [first, ...rest].some((figure) => figure.isEstimate);
    return [{ ...first, after: first.after + sumOf(rest, ({ after }) => after), isEstimate }];
  });
}

export function combinedPreview(
  steps: readonly PreviewedStep[],
): Pick<Preview, "figures" | "comparisons" | "fileSizes" | "listing" | "versionsLost"> {
  const listsOf = (key: "listing" | "versionsLost"): (readonly [string, Listing])[] =>
    steps.flatMap(({ title, preview }) => (preview[key] ? [[title, preview[key]] as const] : []));
  const versionsLost = joined("Versions lost", listsOf("versionsLost"));
  // A version whose files are vacuumed may lose its commit too, and is lost once.
  const lost = versionsLost && {
    ...versionsLost,
    rows: [...new Map(versionsLost.rows.map((row) => [row[0], row])).values()],
  };
  const figures = totals(steps.flatMap(({ preview }) => preview.figures ?? []));
  return {
    figures: figures.map((figure) =>
      figure.name === VERSIONS_LOST ? { ...figure, after: lost?.rows.length ?? 0 } : figure,
    ),
    comparisons: steps.flatMap(({ preview }) => preview.comparisons ?? []),
    fileSizes: steps.find(({ preview }) => preview.fileSizes !== undefined)?.preview.fileSizes,
    listing: joined("Files to remove", listsOf("listing")),
    versionsLost: lost,
  };
}
