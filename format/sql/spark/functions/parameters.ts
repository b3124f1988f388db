// Checks a call's arguments against its function's parameters, and finds the type that Spark converts each to.
//
// A parameter is a simple type (`string`, `long`), one of the families below, `any`, `lambda`, or `common`, for
// arguments that are all converted to one type. `a|b` takes either, and converts to the first that it can. The marks:
//   =int  no conversion, but from null       int!  must be a constant
//   int?  may be left out                    int...  any number of them, or none
import { countText } from "../../../base/display";
import { getOrCreate } from "../../../base/collections";
import { commonType, isAssignable } from "../values/coercion";
import { notSpark } from "../values/errors";
import type { Typed } from "../values/typed";
import {
  DOUBLE,
  INT,
  type SparkType,
  TIMESTAMP,
  VOID,
  arrayOf,
  decimalOf,
  intervalOf,
  isIntegral,
  isNested,
  isNumeric,
  isSimpleKind,
  typeName,
} from "../values/types";

/** What each family holds, and the type that a null becomes in it. Text becomes that too, where `takesText`. */
const FAMILIES = new Map<
  string,
  { has: (type: SparkType) => boolean; standard?: SparkType; takesText?: true }
>([
  ["numeric", { has: isNumeric, standard: DOUBLE, takesText: true }],
  ["integral", { has: isIntegral, standard: INT }],
  ["decimal", { has: ({ kind }) => kind === "decimal", standard: decimalOf(38, 18), takesText: true }],
  [
    "any-timestamp",
    { has: ({ kind }) => kind.startsWith("timestamp"), standard: TIMESTAMP, takesText: true },
  ],
  ["year-month", { has: ({ kind }) => kind === "year-month", standard: intervalOf("year", "month") }],
  ["day-time", { has: ({ kind }) => kind === "day-time", standard: intervalOf("day", "second") }],
  ["array", { has: ({ kind }) => kind === "array", standard: arrayOf(VOID) }],
  ["map", { has: ({ kind }) => kind === "map", standard: { kind: "map", key: VOID, value: VOID } }],
  ["struct", { has: ({ kind }) => kind === "struct" }],
]);

export interface Parameter {
  readonly kinds: readonly string[];
  readonly isExact: boolean;
  readonly isConstant: boolean;
  readonly count: "one" | "optional" | "any";
}

const parsed = new Map<string, Parameter[]>();

export function parametersOf(takes: string): Parameter[] {
  return getOrCreate(parsed, takes, () =>
    (takes === "" ? [] : takes.split(", ")).map((text) => {
      const kinds = text.replace(/^=|[!?.]+$/g, "").split("|");
      if (
        !kinds.every(
          (kind) => isSimpleKind(kind) || FAMILIES.has(kind) || ["any", "lambda", "common"].includes(kind),
        )
      )
        throw new Error(`${text} is not a parameter`);
      const count = text.endsWith("...") ? "any" : text.endsWith("?") ? "optional" : "one";
      return { kinds, isExact: text.startsWith("="), isConstant: text.includes("!"), count };
    }),
  );
}

/** The parameter of each of so many arguments. */
export function matchParameters(name: string, takes: string, given: number): Parameter[] {
  const parameters = parametersOf(takes);
  const least = parameters.filter(({ count }) => count === "one").length;
  const most = parameters.at(-1)?.count === "any" ? Infinity : parameters.length;
  if (given >= least && given <= most)
    return Array.from(
      { length: given },
      (_, at) => parameters[Math.min(at, parameters.length - 1)] ?? [],
    ).flat();
  const wanted = least === most ? "" : most === Infinity ? "at least " : `${least} to `;
  throw notSpark(
    `Spark's ${name} takes ${wanted}${countText(most === Infinity ? least : most, "argument")}, and not ${given}.`,
  );
}

function implicitType(from: SparkType, kind: string, isExact: boolean): SparkType | undefined {
  const family = FAMILIES.get(kind);
  const to = isSimpleKind(kind) ? { kind } : family?.standard;
  if (to === undefined || from.kind === "void") return to;
  if (isExact) return undefined;
  if (from.kind === "string")
    return (family === undefined && !isNested(to) && kind !== "interval") || family?.takesText
      ? to
      : undefined;
  return (family === undefined || kind === "any-timestamp") && isAssignable(from, to) ? to : undefined;
}

export function argumentTypes(
  name: string,
  parameters: readonly Parameter[],
  args: readonly Typed[],
): SparkType[] {
  const shared = commonType(
    name,
    args.filter((_, at) => parameters[at]?.kinds[0] === "common").map(({ type }) => type),
  );
  return args.map(({ type, variables }, at) => {
    const { kinds = [], isExact = false } = parameters[at] ?? {};
    if ((variables !== undefined) !== kinds.includes("lambda"))
      throw notSpark(
        `Argument ${at + 1} of ${name} ${variables === undefined ? "must" : "cannot"} be a lambda, such as x -> x + 1.`,
      );
    if (kinds.includes("common")) return shared;
    if (kinds.some((kind) => ["any", "lambda", type.kind].includes(kind) || FAMILIES.get(kind)?.has(type)))
      return type;
    const wanted = kinds.map((kind) => implicitType(type, kind, isExact)).find((each) => each !== undefined);
    if (wanted !== undefined) return wanted;
    const names = kinds.map((kind) => (isSimpleKind(kind) ? typeName({ kind }) : kind.replace("any-", "")));
    throw notSpark(
      `Argument ${at + 1} of ${name} is ${typeName(type)}, where Spark takes ${names.join(" or ")}.`,
      "CAST it, or use another function.",
    );
  });
}
