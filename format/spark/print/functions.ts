// Prints DuckDB's functions and operators as Spark SQL with the same meaning.
import type { Json, JsonObject } from "../../base/json";
import { isIntegral, optionalField } from "../../model/schema";
import { argumentsOf, childrenAt, nodesOf, receiverOf, textOf } from "../../sql/duckdb/tree";
import { sparkText, untranslatable } from "./text";
import { type Printed, coercedTogether, isExact, numberType, operand, sharedType } from "./printed";

const [TEXT, WHOLE, FLAG] = [{ kind: "string" }, { kind: "long" }, { kind: "boolean" }] as const;
const UNKNOWN = { kind: "unknown" } as const;

/** By DuckDB's name: Spark's, the number of arguments, and the type of the result. */
const RENAMED: Readonly<Record<string, readonly [string, number, Printed["type"]?]>> = {
  lower: ["lower", 1, TEXT],
  upper: ["upper", 1, TEXT],
  trim: ["trim", 1, TEXT],
  replace: ["replace", 3, TEXT],
  starts_with: ["startswith", 2, FLAG],
  ends_with: ["endswith", 2, FLAG],
  year: ["year", 1, WHOLE],
  month: ["month", 1, WHOLE],
  day: ["day", 1, WHOLE],
  hour: ["hour", 1, WHOLE],
  now: ["now", 0, { kind: "timestamptz" }],
};

/** These keep their name, and the type of their arguments. */
const SAME = ["abs", "greatest", "least", "nullif", "min", "max", "sum"];
const LIKES: Readonly<Record<string, string>> = {
  "~~": "LIKE",
  "!~~": "NOT LIKE",
  "~~*": "ILIKE",
  "!~~*": "NOT ILIKE",
};

function isWhole({ type }: Printed): boolean {
  return type !== undefined && isIntegral(type);
}

function call(name: string, values: readonly Printed[], type?: Printed["type"]): Printed {
  return { sql: `${name}(${values.map(({ sql }) => sql).join(", ")})`, type };
}

function infix(symbol: string, values: readonly Printed[], type?: Printed["type"]): Printed {
  return { sql: values.map(operand).join(` ${symbol} `), type, isCompound: true };
}

function arithmeticSql(name: string, left: Printed, right: Printed): Printed {
  const values = [left, right];
  const kinds = values.map(({ type }) => type?.kind ?? "");
  const isTime = kinds.map((kind) => kind === "date" || kind.startsWith("timestamp"));
  if (kinds.includes("float"))
    throw untranslatable("arithmetic on a FLOAT, which Spark does in double precision,");
  if (isTime.every(Boolean)) throw untranslatable("the difference of two dates or times");
  if (name === "//") {
    if (!values.every(isWhole)) throw untranslatable("// on values that are not known to be whole numbers");
    return infix("DIV", values, WHOLE);
  }
  // Spark would divide decimals as decimals.
  if (name === "/") return infix("/", [{ sql: `CAST(${left.sql} AS DOUBLE)` }, right], { kind: "double" });
  if (!isTime.includes(true)) return infix(name, values, numberType([left.type, right.type]));
  // To DuckDB, a date and an interval make a timestamp.
  const kind = kinds.includes("timestamptz") ? "timestamptz" : values.some(isWhole) ? "date" : "timestamp";
  return infix(name, values, { kind });
}

/** DuckDB scales a double and rounds that, so its 1.005 goes down to 1.0. Spark rounds the digits, up to 1.01. */
function roundSql(value: Printed, places: Printed | undefined): Printed {
  if (places === undefined) return call("round", [value], value.type);
  if (isExact(value.type)) return call("round", [value, places], numberType([value.type]));
  if (value.type?.kind !== "double" || !/^\d$/.test(places.sql))
    throw untranslatable(`this rounding of ${value.sql}, where the two engines may differ,`);
  const scale = { sql: `1e${places.sql}` };
  return infix("/", [call("round", [infix("*", [value, scale])]), scale], value.type);
}

function listSql(values: readonly Printed[]): Printed {
  const element = optionalField("element", values.find(({ type }) => type !== undefined)?.type ?? UNKNOWN);
  return call("array", coercedTogether(values), { kind: "list", element });
}

function valueSql(name: string, values: readonly Printed[]): Printed | undefined {
  const [first, second, third] = values;
  const [renamed, count, type] = Object.hasOwn(RENAMED, name) ? (RENAMED[name] ?? []) : [];
  if (renamed !== undefined && count === values.length) return call(renamed, values, type);
  if (name === "count_star") return { sql: "count(*)", type: WHOLE };
  if (name === "list_value") return listSql(values);
  if (first === undefined) return undefined;
  if (SAME.includes(name)) return call(name, coercedTogether(values), sharedType(values));
  if (name === "count") return call(name, values, WHOLE);
  if (name === "avg") return { sql: `avg(CAST(${first.sql} AS DOUBLE))`, type: { kind: "double" } };
  if (name === "length" && first.type?.kind === "string") return call(name, values, WHOLE);
  if (name === "round" && values.length <= 2) return roundSql(first, second);
  if (name === "-" && second === undefined)
    return { sql: `-(${first.sql})`, type: first.type, isCompound: true };
  if (second === undefined) return undefined;
  if (name === "if" && third !== undefined)
    return call(name, [first, ...coercedTogether([second, third])], sharedType([second, third]));
  if (["+", "-", "*", "%", "/", "//"].includes(name)) return arithmeticSql(name, first, second);

  const areText = values.every((value) => isWhole(value) || value.type?.kind === "string");
  if (name === "||" && areText) return infix(name, values, TEXT);
  // DuckDB's concat skips nulls.
  if (name === "concat" && areText) return call("concat_ws", [{ sql: "''" }, ...values], TEXT);
  if (name === "||" || name === "concat")
    throw untranslatable(`${name} on values that are not known to be text or whole numbers`);
  // The engines treat a start or a length of 0 or less differently.
  if (["substr", "substring"].includes(name) && values.slice(1).every(({ sql }) => /^[1-9]\d*$/.test(sql)))
    return call("substring", values, TEXT);
  const like = Object.hasOwn(LIKES, name) ? LIKES[name] : undefined;
  if (like === undefined) return undefined;
  if (second.literal?.kind !== "STRING") throw untranslatable(`${like} with a pattern that is not a literal`);
  // In Spark's patterns a backslash escapes, and in DuckDB's it is itself.
  return infix(like, [first, { sql: sparkText(second.literal.text.replaceAll("\\", "\\\\")) }], FLAG);
}

export function functionSql(node: JsonObject, print: (child: Json | undefined) => Printed): Printed {
  const name = textOf(node.function_name).toLowerCase();
  const names = childrenAt(node, "arguments").map((each) => textOf(each.name));
  const isOrdered = childrenAt(node.order_bys, "orders").length > 0;
  const isMethod = receiverOf(node).length > 0;
  if (isOrdered || isMethod || node.filter) throw untranslatable(`this form of ${name}`);

  // INTERVAL 3 DAY is parsed as a call around casts of the number.
  const unit = /^to_(year|month|week|day|hour|minute|second)s$/.exec(name)?.[1];
  const inner =
    unit === undefined
      ? []
      : nodesOf(node.arguments).filter(
          (each) => !["", "CAST", "TYPE"].includes(textOf(each.class)) && each.function_name !== "trunc",
        );
  if (unit !== undefined && inner.length === 1 && /^-?\d+$/.test(print(inner[0]).sql))
    return { sql: `INTERVAL ${print(inner[0]).sql} ${unit.toUpperCase()}S` };

  const values = argumentsOf(node).map(print);
  if (name === "struct_pack" && names.every(Boolean))
    return call(
      "named_struct",
      values.flatMap((value, at) => [{ sql: sparkText(names[at] ?? "") }, value]),
      {
        kind: "struct",
        fields: values.map(({ type }, at) => optionalField(names[at] ?? "", type ?? UNKNOWN)),
      },
    );
  const printed = names.some(Boolean) ? undefined : valueSql(name, values);
  if (printed === undefined) throw untranslatable(`this use of ${name}`);
  return node.distinct === true ? { ...printed, sql: printed.sql.replace("(", "(DISTINCT ") } : printed;
}
