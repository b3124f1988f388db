// Chooses, by the dialect, between translating a part of a change for Spark and passing it on as it was written.
import { TableError, invalid } from "../../base/errors";
import type { ChangePart, Meaning } from "../../engine";
import type { Table } from "../../model/table";
import type { Scope } from "../../model/work";

interface Context {
  readonly scope: Scope;
  readonly signal: AbortSignal;
  readonly table?: Table;
}

/** Literals that both dialects read alike. Not asking about them keeps a list of thousands of rows cheap. */
const PLAIN_VALUE = /^(-?\d+(\.\d+)?|(DATE |TIMESTAMP )?'[^'\\]*'|NULL|TRUE|FALSE|DEFAULT)$/i;

/** The cells of a VALUES list mostly differ only in digits and plain text, which do not give a second meaning. */
function oneOfEachShape(parts: readonly ChangePart[]): ChangePart[] {
  const shapeOf = ({ text, row }: ChangePart, at: number): string | number =>
    row === undefined ? text.replace(/'[\w ]*'/g, "''").replace(/\d/g, "1") : at;
  const shapes = new Map(parts.map((part, at) => [shapeOf(part, at), part]));
  return [...shapes.values()].filter(({ text }) => !PLAIN_VALUE.test(text));
}

async function meaningsOf(
  { scope, signal, table }: Context,
  parts: readonly ChangePart[],
): Promise<Meaning[]> {
  if (parts.length === 0) return [];
  const { meaningOf, openSession } = await import("../../engine");
  await using session = await openSession(signal, scope);
  session.isChange = true;
  const meanings: Meaning[] = [];
  for (const part of parts) meanings.push(await meaningOf(session, table, part));
  return meanings;
}

/** `print` reads the text as DuckDB's. With no dialect chosen, what it cannot print may still be plain Spark SQL. */
export async function inDialect(
  context: Context,
  text: string,
  parts: readonly ChangePart[],
  print: () => Promise<string>,
  asWritten: () => Promise<string>,
): Promise<string> {
  const { dialect } = context.scope;
  if (dialect === "duckdb") return print();
  if (dialect === "spark") return asWritten();
  const printed = await print().catch((error: unknown) => {
    if (error instanceof TableError && error.code !== "cancelled") return error;
    throw error;
  });
  // This refuses a file that Spark cannot read, before the engine would import it for its types.
  if (typeof printed !== "string" && printed.message.includes("a read of")) throw printed;
  const meanings = await meaningsOf(context, typeof printed === "string" ? oneOfEachShape(parts) : parts);
  if (typeof printed === "string") return printed;
  if (meanings.includes("duckdb")) throw printed;
  if (meanings.includes("doubtful"))
    throw invalid(
      `${text.slice(0, 80)} may mean one thing in Spark and another in DuckDB.`,
      "If it is Spark SQL, put SET dialect = 'spark'; before the statement, or use --dialect.",
    );
  return asWritten();
}
