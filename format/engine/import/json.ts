// JSON Lines, or one JSON array of objects, as a query. DuckDB's reader would take each fraction through a double.
import { createReadStream } from "node:fs";
import { type TableError, invalid, messageOf } from "../../base/errors";
import { type Json, type JsonObject, isObject, parseJson } from "../../base/json";
import { LIMITS, ensureWithin } from "../../base/limits";
import { addNotes } from "../../model/preview-notes";
import type { Value } from "../../model/schema";
import { quotePath, quoteText, withSqlNames } from "../../sql/duckdb/sql-text";
import { localStorage } from "../../storage/local/local";
import type { Session } from "../session/session";
import { loadRows } from "../session/values";
import { Misfit } from "./cell-values";
import { type Utf8Text, utf8Text } from "./encoding";
import { FileColumn, ensureReadable, misfitAt } from "./file-column";
import type { Destination, FileRows, TextFile } from "./text-file";

/** A file with one JSON value on each line. `unit` is what messages call a line of it. */
interface Lines {
  readonly path: string;
  readonly unit: "line" | "item";
}

const EDGE_BYTES = 1 << 16;

function notJson(where: string, cause: string): TableError {
  return invalid(
    `${where} is not JSON: ${cause.replace(/[.\s]+$/, "")}.`,
    "Write one whole object on each line, or one array of objects.",
  );
}

/** DuckDB cuts an array, or objects that are spread over several lines, into its items without reading their values. */
async function asLines(session: Session, name: string, { path, sizeBytes }: Utf8Text): Promise<Lines> {
  const edge = async (at: number): Promise<string> =>
    (await localStorage.readRange(path, at, EDGE_BYTES)).toString();
  const [, opening] = /^\s*(\[|\{(?=\s*[\r\n]))/.exec(await edge(0)) ?? [];
  if (opening === undefined) return { path, unit: "line" };
  // DuckDB lets an array stop after a comma.
  if (opening === "[" && !(await edge(Math.max(0, sizeBytes - EDGE_BYTES))).trimEnd().endsWith("]"))
    throw notJson(name, "its array is never closed");
  const lines = session.scratchPath();
  const items = `read_json_objects(${quotePath(path)}, format = '${opening === "[" ? "array" : "unstructured"}',
    hive_partitioning = false, compression = 'none', maximum_object_size = ${LIMITS.importRowBytes.most})`;
  // One thread reads the items, in order. Asked to preserve that, DuckDB would hold them all.
  await session
    .run(
      `COPY (SELECT replace(replace(CAST(json AS VARCHAR), chr(10), ' '), chr(13), ' ') FROM ${items}) TO ${quoteText(lines)}
       (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', PRESERVE_ORDER false)`,
    )
    .catch((error: unknown) => {
      const [, number, cause] = /^Malformed JSON.* in record\/value (\d+): (.*)/.exec(messageOf(error)) ?? [];
      // DuckDB calls the first item 2.
      throw cause === undefined ? error : notJson(`${name}, item ${Number(number) - 1}`, cause);
    });
  return { path: lines, unit: "item" };
}

async function* objectsOf(
  name: string,
  { path, unit }: Lines,
  signal: AbortSignal,
): AsyncGenerator<readonly [position: string, object: JsonObject]> {
  let [number, rest] = [0, ""];
  function* objectsIn(lines: readonly string[]): Generator<readonly [string, JsonObject]> {
    for (const line of lines) {
      const position = `${unit} ${++number}`;
      if (line.trim() === "") continue;
      let value: Json;
      try {
        value = parseJson(line);
      } catch (error) {
        throw notJson(`${name}, ${position}`, messageOf(error));
      }
      if (!isObject(value))
        throw invalid(`${name}, ${position} is not an object.`, 'Write each row as {"column": value, …}.');
      yield [position, value];
    }
  }
  for await (const chunk of createReadStream(path, { encoding: "utf8", highWaterMark: 1 << 20, signal })) {
    const lines = `${rest}${String(chunk)}`.split(/\r\n|\n|\r(?!$)/);
    rest = lines.pop() ?? "";
    yield* objectsIn(lines);
    ensureWithin("importRowBytes", rest.length, `${name}, ${unit} ${number + 1}`);
  }
  yield* objectsIn([rest]);
}

export async function readJson(
  session: Session,
  file: TextFile,
  destination: Destination,
): Promise<FileRows> {
  const { name } = file;
  const text = await utf8Text(session, file);
  const lines = await asLines(session, name, text);
  const found = new Map<string, FileColumn>();
  let rowCount = 0;
  for await (const [, object] of objectsOf(name, lines, session.signal)) {
    rowCount++;
    for (const [key, cell = null] of Object.entries(object)) {
      let column = found.get(key);
      if (column === undefined) found.set(key, (column = new FileColumn(key, destination)));
      if (typeof cell === "string" && !column.isText()) column.conventions.see(cell);
      column.survey(cell);
    }
  }
  const columns = [...found.values()];
  if (columns.length === 0) throw invalid(`${name} is empty.`, "Give a file with at least one row.");
  ensureReadable(name, columns);

  async function* rows(): AsyncGenerator<readonly Value[]> {
    for await (const [position, object] of objectsOf(name, lines, session.signal)) {
      try {
        yield columns.map((column) =>
          column.value(Object.hasOwn(object, column.name) ? object[column.name] : undefined),
        );
      } catch (error) {
        throw error instanceof Misfit ? misfitAt(name, position, error) : error;
      }
    }
  }
  const fields = columns.map((column) => column.field());
  const table = await loadRows(session, withSqlNames(fields), rows());
  addNotes(session.scope, { details: [`Read ${name} as ${text.encoding}, JSON.`] });
  for (const column of columns) addNotes(session.scope, column.notes());
  return { sql: `FROM ${table}`, fields, rowCount, sizeBytes: text.sizeBytes };
}
