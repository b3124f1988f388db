// Every function and operator that is translated. To add one, define it in the file of its family.
import { ACCESS } from "./access";
import { AGGREGATES } from "./aggregates";
import { ARITHMETIC } from "./arithmetic";
import { ARRAY_SEARCH } from "./array-search";
import { ARRAYS } from "./arrays";
import { BITS } from "./bits";
import { CHARACTERS } from "./characters";
import { COMPARISONS } from "./comparisons";
import { CONDITIONALS } from "./conditionals";
import type { SparkFunction } from "./definition";
import { ENCODINGS } from "./encodings";
import { GENERATORS } from "./generators";
import { HASHES } from "./hashes";
import { ICEBERG_TRANSFORMS } from "./iceberg-transforms";
import { JSON_TEXT } from "./json";
import { LAMBDAS } from "./lambdas";
import { LETTER_CASE } from "./letter-case";
import { LIKE } from "./like";
import { MAPS } from "./maps";
import { MATH } from "./math";
import { NUMBER_PICTURES } from "./number-pictures";
import { PATTERNS } from "./patterns";
import { PERCENTILES } from "./percentiles";
import { PRINTING } from "./printing";
import { RAISING } from "./raising";
import { ROUNDING } from "./rounding";
import { STATISTICS } from "./statistics";
import { STRINGS } from "./strings";
import { SUMS } from "./sums";
import { TEXT_SEARCH } from "./text-search";
import { TIME_BUILDERS } from "./time-builders";
import { TIME_FIELDS } from "./time-fields";
import { TIME_FORMATS } from "./time-formats";
import { TIMES } from "./times";
import { URLS } from "./urls";
import { VARIANTS } from "./variants";
import { WINDOWS } from "./windows";

export const FAMILIES = [
  ACCESS,
  AGGREGATES,
  ARITHMETIC,
  ARRAY_SEARCH,
  ARRAYS,
  BITS,
  CHARACTERS,
  COMPARISONS,
  CONDITIONALS,
  ENCODINGS,
  GENERATORS,
  HASHES,
  ICEBERG_TRANSFORMS,
  JSON_TEXT,
  LAMBDAS,
  LETTER_CASE,
  LIKE,
  MAPS,
  MATH,
  NUMBER_PICTURES,
  PATTERNS,
  PERCENTILES,
  PRINTING,
  RAISING,
  ROUNDING,
  STATISTICS,
  STRINGS,
  SUMS,
  TEXT_SEARCH,
  TIMES,
  TIME_BUILDERS,
  TIME_FIELDS,
  TIME_FORMATS,
  URLS,
  VARIANTS,
  WINDOWS,
];

export const FUNCTIONS: ReadonlyMap<string, SparkFunction> = new Map(
  FAMILIES.flatMap((family) =>
    Object.entries(family).flatMap(([names, definition]) =>
      names.split(", ").map((name) => [name, definition] as const),
    ),
  ),
);
