// Variables in generated SQL. They let a template use an operand many times, and still evaluate it once.
import type { Typed } from "./typed";

// A variable is first a placeholder between NULs, which no name or literal in generated SQL can hold. It is named only
// when its lambda is closed, after those inside it. So names never clash, and equal expressions get equal SQL, which
// GROUP BY relies on.
let placeholders = 0;

/** Longer SQL is not repeated, since nested templates would multiply its size. */
const MOST_REPEATED = 40;
const PLAIN_OPERAND = /^(\0\d+\0|"([^"]|"")*"(\."([^"]|"")*")*|'([^']|'')*'|\w+)$/;

export function newVariable(): string {
  return `\0${placeholders++}\0`;
}

/** Whether two evaluations may give different values. Text that only mentions such a function is harmless. */
export function isVolatile(sql: string): boolean {
  return /\b(random|uuid|uuidv\d|gen_random_uuid)\s*\(/i.test(sql);
}

function closed(variables: readonly string[], body: string): string {
  const inner = [...body.matchAll(/lakescope_v(\d{1,6})\b/g)].reduce(
    (most, [, n]) => Math.max(most, Number(n)),
    0,
  );
  const names = variables.map((_, index) => `lakescope_v${inner + index + 1}`);
  const named = variables.reduce(
    (sql, variable, index) => sql.replaceAll(variable, names[index] ?? ""),
    body,
  );
  return `lambda ${names.join(", ")}: ${named}`;
}

/** A lambda for DuckDB, with as many variables as `body` declares. */
export function lambda(body: (...variables: string[]) => string): string {
  const variables = Array.from({ length: body.length }, newVariable);
  return closed(variables, body(...variables));
}

/** Gives each variable in `body` its value: in place where that is safe and short, and else as a lambda's argument. */
export function assigned(values: ReadonlyMap<string, string>, body: string): string {
  const kept = new Map<string, string>();
  const uses = (variable: string): number => body.split(variable).length - 1;
  for (const [variable, sql] of values) {
    if (PLAIN_OPERAND.test(sql) || uses(variable) === 0) continue;
    // DuckDB allows no subquery in a lambda, and would call a volatile function for each element.
    const isDelicate = isVolatile(sql) || /\bSELECT\b/.test(sql);
    if (uses(variable) > 1 ? isDelicate || sql.length > MOST_REPEATED : isDelicate) kept.set(variable, sql);
  }
  const [only, another] = kept.keys();
  if (only !== undefined && another === undefined && uses(only) === 1 && !body.includes("lambda "))
    kept.clear();
  const filled = body.replace(/\0\d+\0/g, (variable) =>
    kept.has(variable) ? variable : (values.get(variable) ?? variable),
  );
  return kept.size === 0
    ? filled
    : `invoke(${closed([...kept.keys()], filled)}, ${[...kept.values()].join(", ")})`;
}

/** Lets `body` use a value many times. `sql` must need no brackets, and `body` may use no subquery but through it. */
export function bind(sql: string, body: (value: string) => string): string {
  const variable = newVariable();
  return assigned(new Map([[variable, sql]]), body(variable));
}

/** `bind`, for several typed values. Literals and lambdas are passed as they are. */
export function bindAll(values: readonly Typed[], body: (values: Typed[]) => Typed): Typed {
  const bound = new Map<string, string>();
  const result = body(
    values.map((value) => {
      if (value.literal !== undefined || value.variables !== undefined || PLAIN_OPERAND.test(value.sql))
        return value;
      const variable = newVariable();
      bound.set(variable, value.sql);
      return { ...value, sql: variable };
    }),
  );
  return bound.size === 0 ? result : { ...result, sql: assigned(bound, result.sql) };
}

/** The body of a lambda that the statement wrote, for these values of its variables. Extra values are ignored. */
export function applied({ sql, type, variables = [] }: Typed, ...values: readonly string[]): Typed {
  return {
    sql: assigned(new Map(variables.map((each, index) => [each, values[index] ?? "NULL"])), sql),
    type,
  };
}

/** The SQL in brackets, unless it is one name, literal, call or bracketed whole already. */
export function operandSql(sql: string): string {
  if (PLAIN_OPERAND.test(sql)) return sql;
  let depth = 0;
  if (/^\w*\(/.test(sql))
    for (const { 0: mark, index } of sql.matchAll(/'[^']*'|"[^"]*"|[()]/g)) {
      if (mark === "(") depth++;
      else if (mark === ")" && --depth === 0) return index === sql.length - 1 ? sql : `(${sql})`;
    }
  return `(${sql})`;
}
