// Every function and operator that is translated. To add one, define it in the file of its family.
import { ACCESS } from "./access";
import { AGGREGATES } from "./aggregates";
import { ARITHMETIC } from "./arithmetic";
import { ARRAYS } from "./arrays";
import { COMPARISONS } from "./comparisons";
import { CONDITIONALS } from "./conditionals";
import type { SparkFunction } from "./definition";
import { GENERATORS } from "./generators";
import { LETTER_CASE } from "./letter-case";
import { LIKE } from "./like";
import { MAPS } from "./maps";
import { ROUNDING } from "./rounding";
import { STRINGS } from "./strings";
import { SUMS } from "./sums";
import { TIME_FIELDS } from "./time-fields";
import { TIMES } from "./times";
import { WINDOWS } from "./windows";

const FAMILIES = [
  ACCESS,
  AGGREGATES,
  ARITHMETIC,
  ARRAYS,
  COMPARISONS,
  CONDITIONALS,
  GENERATORS,
  LETTER_CASE,
  LIKE,
  MAPS,
  ROUNDING,
  STRINGS,
  SUMS,
  TIME_FIELDS,
  TIMES,
  WINDOWS,
];

export const FUNCTIONS: ReadonlyMap<string, SparkFunction> = new Map(
  FAMILIES.flatMap((family) =>
    Object.entries(family).flatMap(([names, definition]) =>
      names.split(", ").map((name) => [name, definition] as const),
    ),
  ),
);
