// CASE, the functions that choose among values, and casts.
import { present } from "../../../base/errors";
import { cast, tryCast } from "../casts/cast";
import { commonType } from "../values/coercion";
import { notSpark } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import { type Typed, literalOf, typed } from "../values/typed";
import { BOOLEAN, type SparkType, VOID, decimalOf, isNested, typeName } from "../values/types";
import { bind } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";

/** `args` are conditions and results in turn, and then perhaps the result for no match. */
function caseOf(args: readonly Typed[], condition = (value: Typed): string => value.sql): Typed {
  const arms = args.map((arg, at) =>
    at % 2 === 1 ? `THEN ${arg.sql}` : at === args.length - 1 ? `ELSE ${arg.sql}` : `WHEN ${condition(arg)}`,
  );
  return typed(`CASE ${arms.join(" ")} END`, args[1]?.type ?? VOID, "same");
}

/** The common type for each result, and undefined for each condition. */
function resultTypes(args: readonly Typed[]): (SparkType | undefined)[] {
  const isResult = (at: number): boolean => at % 2 === 1 || at === args.length - 1;
  const common = commonType(
    "CASE",
    args.filter((_, at) => isResult(at)).map(({ type }) => type),
  );
  return args.map((_, at) => (isResult(at) ? common : undefined));
}

function equality(call: Call, left: Typed, right: Typed, operator = "="): string {
  const common = commonType(call.name, [left.type, right.type]);
  ensureOrderable(left);
  return `${cast(left, common, call).sql} ${operator} ${cast(right, common, call).sql}`;
}

function isAlike(args: readonly Typed[]): boolean {
  return args.every(({ type }) => type.kind === args[0]?.type.kind && !isNested(type));
}

const caseWhen: SparkFunction = {
  takes: "any, any, any...",
  isLazy: true,
  coerce: (_, ...args) =>
    resultTypes(args).map((type, at) => {
      const given = args[at]?.type ?? VOID;
      if (type !== undefined || given.kind === "boolean") return type;
      throw notSpark(
        `A condition is ${typeName(given)}, and not true or false.`,
        "Compare it with something.",
      );
    }),
  translate: (_, ...args) => caseOf(args),
};

const coalesce = (takes: string): SparkFunction => ({
  takes,
  isLazy: true,
  translate: (_, first, ...rest) =>
    typed(`coalesce(${[first, ...rest].map(({ sql }) => sql).join(", ")})`, first.type, "same"),
});

function castTo(type: SparkType): SparkFunction {
  return { takes: "any", translate: (call, value) => cast(value, type, call) };
}

const CAST_NAMES = [
  "boolean",
  "byte",
  "short",
  "int",
  "long",
  "float",
  "double",
  "string",
  "binary",
  "date",
  "timestamp",
] as const;

export const CONDITIONALS: Functions = {
  "case when": caseWhen,
  "case of": {
    takes: "any, any, any, any...",
    isLazy: true,
    coerce: (_, _subject, ...arms) => [undefined, ...resultTypes(arms)],
    translate(call, subject, ...arms) {
      const keys = arms.filter((_, at) => at % 2 === 0 && at < arms.length - 1);
      const of = (sql: string): Typed => caseOf(arms, (key) => equality(call, { ...subject, sql }, key));
      return {
        ...of("NULL"),
        sql: bind(subject.sql, (sql) => of(sql).sql),
        inDuckDb: isAlike([subject, ...keys]) ? "same" : undefined,
      };
    },
  },
  if: { takes: "=boolean, common, common", isLazy: true, translate: (_, ...args) => caseOf(args) },
  coalesce: coalesce("common, common..."),
  "nvl, ifnull": coalesce("common, common"),
  nvl2: {
    takes: "any, common, common",
    isLazy: true,
    translate: (_, value, ...results) => caseOf([typed(`${value.sql} IS NOT NULL`, BOOLEAN), ...results]),
  },
  nullif: {
    takes: "any, any",
    translate: (call, value, other) =>
      typed(
        // A bare CHAR(n) column would be compared with padding, which Spark does not do here.
        `CASE WHEN ${equality(call, { ...value, sql: `coalesce(${value.sql})` }, other)} THEN NULL ELSE ${value.sql} END`,
        value.type,
        isAlike([value, other]) ? "same" : undefined,
      ),
  },
  nullifzero: {
    takes: "any",
    translate: (call, value) =>
      typed(
        `CASE WHEN ${equality(call, value, literalOf("0", { kind: "int" }))} THEN NULL ELSE ${value.sql} END`,
        value.type,
      ),
  },
  zeroifnull: {
    takes: "any",
    coerce: (call, value) => [commonType(call.name, [value.type, { kind: "int" }])],
    translate: (call, value) =>
      typed(
        `coalesce(${value.sql}, ${cast(literalOf("0", { kind: "int" }), value.type, call).sql})`,
        value.type,
      ),
  },

  cast: { takes: "any", translate: (call, value) => cast(value, present(call.type, "a type"), call) },
  try_cast: { takes: "any", translate: (call, value) => tryCast(value, present(call.type, "a type"), call) },
  ...Object.fromEntries(CAST_NAMES.map((kind) => [typeName({ kind }), castTo({ kind })])),
  decimal: castTo(decimalOf(10, 0)),
  typeof: {
    takes: "any",
    translate: (_, { type }) => ({
      ...literalOf(typeName(type)),
      inDuckDb: { spark: "names types such as int", duckdb: "such as INTEGER" },
    }),
  },
};
