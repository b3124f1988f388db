// Why engines cannot use a table, or may not, with each reason said once for all the engines that share it.
import { groupBy } from "../../base/collections";
import { type Access, featureTitle } from "../../model/feature-use";

/** One feature in the way of one kind of access. */
export interface Obstacle {
  /** The engine's name, as the sentence should have it. */
  readonly engine: string;
  readonly answer: "no" | "unknown";
  readonly access: Access;
  readonly feature: string;
}

const joined = (words: readonly string[], type: Intl.ListFormatType): string =>
  new Intl.ListFormat("en-GB", { type }).format(words);

/** Joins the items that differ only in one part, whose values it collects. */
function merged<Item, Part extends keyof Item>(
  items: readonly Item[],
  part: Part,
): (Omit<Item, Part> & Record<Part, Item[Part][]>)[] {
  const groups = groupBy(items, (item) => JSON.stringify({ ...item, [part]: undefined }));
  return Array.from(groups.values(), (group) => ({
    ...group[0],
    [part]: group.map((item) => item[part]),
  })) as (Omit<Item, Part> & Record<Part, Item[Part][]>)[];
}

/** Whole sentences, those that are sure first. */
export function obstacleSentences(obstacles: readonly Obstacle[]): string[] {
  const sureFirst = obstacles.toSorted((left, right) => left.answer.localeCompare(right.answer));
  return merged(merged(merged(sureFirst, "access"), "feature"), "engine").map(
    ({ engine, answer, access, feature }) => {
      const verbs = access.map((each) => (each === "read" ? "read" : "write to")).join(" or ");
      const table = feature.includes("delta")
        ? "a Delta table"
        : `a table with ${joined(feature.map(featureTitle), "disjunction")}`;
      return answer === "no"
        ? `${joined(engine, "conjunction")} cannot ${verbs} ${table}.`
        : `No source says whether ${joined(engine, "disjunction")} can ${verbs} ${table}.`;
    },
  );
}
