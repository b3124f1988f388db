import { isDeepStrictEqual } from "node:util";
import type { ColumnChoices, TableChoices, Term } from "../../server/protocol";
import { notFound } from "../base/failure";
import { askWholeNumber, pick, type Choice } from "./ask";

/** A top-level column's name, or the names from the top-level column down. */
export type ColumnArgument = string | readonly string[];

const TRANSFORMS: Readonly<Record<Term["transform"], string>> = {
  identity: "the value itself",
  year: "the year of the date or time",
  month: "the year and month",
  day: "the date",
  hour: "the date and hour",
  bucket: "a hash of the value, into a fixed number of buckets",
  truncate: "the start of the text, or the number rounded down",
  void: "always null",
};

export function columnChoice(column: ColumnChoices): Choice<ColumnChoices> {
  return { value: column, label: column.path.join("."), description: column.type, detail: column.comment };
}

export function findColumn(choices: TableChoices, argument: ColumnArgument): ColumnChoices {
  const path = typeof argument === "string" ? [argument] : argument;
  const column = choices.columns.find((candidate) => isDeepStrictEqual(candidate.path, path));
  if (column !== undefined) return column;
  throw notFound(
    `The table has no column ${path.join(".")}.`,
    'Give a nested column as a list of names, such as ["address", "city"].',
  );
}

/** The fields of the struct at `parent`, or the top-level columns for the empty path. */
export function columnsUnder(choices: TableChoices, parent: readonly string[]): readonly ColumnChoices[] {
  return choices.columns.filter(({ path }) => isDeepStrictEqual(path.slice(0, -1), parent));
}

/** The columns that a table can be partitioned or sorted by. */
export function termColumns(choices: TableChoices): Choice<ColumnChoices>[] {
  return choices.columns.filter(({ transforms }) => transforms.length > 0).map(columnChoice);
}

export async function pickTransform(title: string, column: ColumnChoices): Promise<Term> {
  if (isDeepStrictEqual(column.transforms, ["identity"]))
    return { column: column.path, transform: "identity" };
  const transform = await pick({
    title,
    prompt: `Choose a transform of ${column.path.join(".")}`,
    choices: column.transforms.map((value) => ({ value, label: value, description: TRANSFORMS[value] })),
  });
  if (transform !== "bucket" && transform !== "truncate") return { column: column.path, transform };
  const size = await (transform === "bucket"
    ? askWholeNumber(title, "The number of buckets", "16")
    : askWholeNumber(title, "The width to truncate to", "10"));
  return { column: column.path, transform, size };
}

export function termText({ column, transform, size }: Term): string {
  const name = column.join(".");
  if (transform === "identity") return name;
  return size === undefined ? `${transform}(${name})` : `${transform}(${size}, ${name})`;
}
