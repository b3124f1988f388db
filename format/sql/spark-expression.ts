// Constraints and generated columns are stored as Spark SQL, and must mean here what they mean there.
// This translates the part of that language on which Spark and DuckDB can be made to agree, and refuses the rest.
import { TableError, unsupported } from "../base/errors";
import { type Field, fieldByPath } from "../model/schema";
import { Cursor } from "./cursor";
import { quoteName } from "./duckdb/sql-text";
import { inBackticks, joinTokens, tokenize } from "./tokens";

export interface Translation {
  /** In DuckDB's SQL. */
  readonly sql: string;
  /** The path of each column that it reads. */
  readonly columns: readonly (readonly string[])[];
}

type Template = (...parts: readonly string[]) => string | undefined;

const same =
  (name: string): Template =>
  (...parts) =>
    `${name}(${parts.join(", ")})`;

const DATE_FORMATS = new Map([
  ["'yyyy'", "%Y"],
  ["'yyyy-MM'", "%Y-%m"],
  ["'yyyy-MM-dd'", "%Y-%m-%d"],
  ["'yyyyMMdd'", "%Y%m%d"],
  ["'yyyy-MM-dd-HH'", "%Y-%m-%d-%H"],
]);

const toDate: Template = (...parts) => (parts.length === 1 ? `CAST(${parts.join("")} AS DATE)` : undefined);
const substring: Template = (text, start = "", ...length) =>
  [start, ...length].every((count) => /^[1-9]\d*$/.test(count))
    ? same("substring")(text, start, ...length)
    : undefined;

/** Some differences depend on the types or values at run time, so the translated SQL itself fails on them. */
const unless = (condition: string, what: string, sql: string): string =>
  `(CASE WHEN ${condition} THEN error('Lakescope cannot ${what} as Spark does. Make the change with Spark') ELSE ${sql} END)`;

/** Spark turns some letters into several, or looks at their neighbours. DuckDB maps each to one other. */
const changeCase =
  (name: string, letters: string): Template =>
  (text) =>
    unless(`regexp_matches(${text}, '[${letters}]')`, "change the case of these letters", `${name}(${text})`);

/** Spark rounds a quotient of decimals to a scale of its own choosing, and DuckDB gives a double. */
const divide = (left: string, right: string): string =>
  unless(`typeof(coalesce(${left}, ${right})) LIKE 'DECIMAL%'`, "divide decimals", `(${left} / ${right})`);

/** The difference of two dates is an interval in Spark, and a number in DuckDB. */
const subtract = (left: string, right: string): string =>
  `(${left} - ${unless(`typeof(${right}) = 'DATE'`, "subtract dates", right)})`;

/** DuckDB's own concat skips nulls, and Spark's gives null. The two also print fractions and times differently. */
function concat(...parts: readonly string[]): string {
  const isPlain = (part: string): string =>
    `typeof(${part}) SIMILAR TO 'VARCHAR|DATE|BOOLEAN|INTEGER|[A-Z]+INT|"NULL"'`;
  return unless(
    `NOT (${parts.map(isPlain).join(" AND ")})`,
    "join values of these types",
    `(${parts.join(" || ")})`,
  );
}

const OPERATORS = new Map([
  ["/", divide],
  ["-", subtract],
  ["| |", concat],
]);

const FUNCTIONS = new Map<string, Template>([
  ...["year", "quarter", "month", "day", "hour", "minute", "abs", "coalesce", "nullif", "length"].map(
    (name) => [name, same(name)] as const,
  ),
  ["isnan", (value) => `coalesce(isnan(${value}), false)`],
  ["lower", changeCase("lower", "İΣ")],
  ["upper", changeCase("upper", "ßŉǰΐΰև\u1E96-\u1E9A\u1F50-\u1F56\u1F80-\u1FFC\uFB00-\uFB17")],
  ["dayofmonth", same("day")],
  ["char_length", same("length")],
  ["trim", (...parts) => (parts.length === 1 ? same("trim")(...parts, "' '") : undefined)],
  ["concat", concat],
  ["substring", substring],
  ["substr", substring],
  ["date", toDate],
  ["to_date", toDate],
  [
    "date_trunc",
    (unit, value) =>
      /^'(year|quarter|month|week|day|hour|minute|second)'$/i.test(unit)
        ? `date_trunc(${unit}, CAST(${value} AS TIMESTAMPTZ))`
        : undefined,
  ],
  [
    "date_format",
    (value, format) =>
      DATE_FORMATS.has(format) ? `strftime(${value}, '${DATE_FORMATS.get(format) ?? ""}')` : undefined,
  ],
]);

const COMPARISONS = [
  ["< =>", "IS NOT DISTINCT FROM"],
  ["= =", "="],
  ["! =", "<>"],
  ["< >", "<>"],
  ["< =", "<="],
  ["> =", ">="],
  ["=", "="],
  ["<", "<"],
  [">", ">"],
] as const;

/** Words that Spark reads as values, not as columns. */
const CLOCKS = /^current_(date|timestamp|user)$/i;

function translate(cursor: Cursor, fields: readonly Field[]): Translation {
  const columns: string[][] = [];
  const refuse = (what: string): never => {
    throw unsupported(what, "");
  };

  function chain(operand: () => string, ...operators: readonly string[]): string {
    let sql = operand();
    for (let operator; (operator = operators.find((candidate) => cursor.accept(candidate))) !== undefined;) {
      // Spark gives null or an error for a division by zero, never infinity.
      const right = operator === "/" || operator === "%" ? `nullif(${operand()}, 0)` : operand();
      sql = OPERATORS.get(operator)?.(sql, right) ?? `(${sql} ${operator} ${right})`;
    }
    return sql;
  }

  const disjunction = (): string => chain(() => chain(negation, "AND"), "OR");
  const negation = (): string => (cursor.accept("NOT") ? `(NOT ${negation()})` : predicate());
  const sum = (): string => chain(() => chain(signed, "*", "/", "%"), "+", "-", "| |");
  const signed = (): string => (cursor.accept("-") ? `(- ${signed()})` : primary());

  function predicate(): string {
    const left = sum();
    const [first, second] = [cursor.peek(), cursor.peek(1)];
    const isSplit =
      [first, second].every((token) => token?.kind === "symbol" && /^[<>=!]/.test(token.text)) &&
      second?.isSpaced;
    if (isSplit === true) refuse("an operator with a space in it");
    const comparison = COMPARISONS.find(([written]) => cursor.accept(written));
    if (comparison !== undefined) return `(${left} ${comparison[1]} ${sum()})`;
    const test = ["IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE"].find(
      (phrase) => cursor.accept(phrase),
    );
    if (test !== undefined) return `(${left} ${test})`;
    const operand = `${left}${cursor.accept("NOT") ? " NOT" : ""}`;
    if (cursor.accept("IN")) return `(${operand} IN (${cursor.enclosedList(disjunction).join(", ")}))`;
    if (cursor.accept("LIKE")) return `(${operand} LIKE ${text()})`;
    if (!cursor.accept("BETWEEN")) return operand === left ? left : refuse("NOT here");
    const lower = sum();
    cursor.expect("AND");
    return `(${operand} BETWEEN ${lower} AND ${sum()})`;
  }

  /** Spark reads double quotes as text. Its escapes differ from DuckDB's, and between its own versions. */
  function text(): string {
    const written = cursor.peek()?.text ?? "";
    if (!/^('[^'\\]*'|"[^"\\]*")$/.test(written)) refuse(`the text ${written}`);
    return `'${cursor.string().replaceAll("'", "''")}'`;
  }

  function cast(): string {
    const value = disjunction();
    cursor.expect("AS");
    const type = cursor.expression().toUpperCase().replaceAll(" ", "");
    cursor.expect(")");
    // Spark cuts a fraction off, and DuckDB would round it.
    if (/^(TINYINT|SMALLINT|INT|INTEGER|BIGINT)$/.test(type)) return `CAST(trunc(${value}) AS ${type})`;
    if (type === "TIMESTAMP") return `CAST(${value} AS TIMESTAMPTZ)`;
    // Spark rounds the digits that a double prints as, not its binary value.
    if (/^DECIMAL\(\d+,\d+\)$/.test(type)) return `CAST(CAST(${value} AS VARCHAR) AS ${type})`;
    return /^(DATE|DOUBLE)$/.test(type) ? `CAST(${value} AS ${type})` : refuse(`a cast to ${type}`);
  }

  function caseWhen(): string {
    let sql = "CASE";
    do {
      const condition = disjunction();
      cursor.expect("THEN");
      sql += ` WHEN ${condition} THEN ${disjunction()}`;
    } while (cursor.accept("WHEN"));
    if (cursor.accept("ELSE")) sql += ` ELSE ${disjunction()}`;
    cursor.expect("END");
    return `(${sql} END)`;
  }

  function primary(): string {
    const token = cursor.peek();
    if (token?.kind === "number" && token.text.includes("_")) refuse(`the number ${token.text}`);
    if (token?.kind === "number") return cursor.take("a number", "number");
    if (token?.kind === "string" || token?.text.startsWith('"')) return text();
    const keyword = ["TRUE", "FALSE", "NULL"].find((word) => cursor.accept(word));
    if (keyword !== undefined) return keyword;
    if (cursor.accept("CAST (")) return cast();
    if (cursor.accept("CASE WHEN")) return caseWhen();
    if (cursor.accept("(")) {
      const inner = disjunction();
      cursor.expect(")");
      return inner;
    }
    if (cursor.peek(1)?.kind === "string" && cursor.accept("DATE")) return `DATE ${text()}`;
    if (cursor.peek(1)?.kind === "string" && cursor.accept("TIMESTAMP")) return `TIMESTAMPTZ ${text()}`;

    const path = cursor.path("a value");
    const name = path.join(".");
    if (cursor.sees("("))
      return (
        FUNCTIONS.get(name.toLowerCase())?.(...cursor.enclosedList(disjunction)) ??
        refuse(`this use of ${name}`)
      );
    if (token?.kind === "word" && CLOCKS.test(name)) refuse(name);
    columns.push(path);
    const column = path.map(quoteName).join(".");
    // Beside a decimal such as 0.1, Spark widens a float, and DuckDB would narrow the decimal.
    return fieldByPath(fields, path)?.field.type.kind === "float" ? `CAST(${column} AS DOUBLE)` : column;
  }

  const sql = disjunction();
  cursor.expectEnd();
  return { sql, columns };
}

/** `owner` names where the expression comes from, such as `The constraint positive`. */
export function translateSparkExpression(
  expression: string,
  owner: string,
  fields: readonly Field[] = [],
): Translation {
  try {
    return translate(new Cursor(expression), fields);
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    const obstacle = error.code === "unsupported" ? `it cannot be sure of ${error.message}.` : error.message;
    throw unsupported(
      `${owner} (${expression}) is beyond what Lakescope can evaluate as Spark would: ${obstacle}`,
      "Make the change with Spark. docs/delta.md lists the expressions that Lakescope evaluates.",
    );
  }
}

/** Respells an expression in Lakescope's SQL, where `"x"` is a name, so that it means the same to Spark. */
export function toSparkExpression(expression: string): string {
  return joinTokens(
    tokenize(expression).map((token) =>
      token.kind === "name" ? { ...token, text: inBackticks(token.value) } : token,
    ),
  );
}
