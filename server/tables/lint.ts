// Lints files, tables and folders on disk.
import { decodeText } from "../../format/codec/text";
import { invalid, messageOf, notFound } from "../../format/errors";
import { jsonInvalid } from "../../format/iceberg/rules/json-invalid";
import { LINTERS } from "../../format/linters";
import type { Work } from "../../format/plan";
import { absoluteLocation, fileName } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import type { FormatName } from "../../format/table";
import { formatOfText, homeOf, standingOf } from "../../format/table-files";
import { type Depth, notCheckedFinding } from "../../format/table-rule";
import { FORMATS, locateTable } from "../../format/tables";
import type { FileFinding } from "../protocol";
import { walk } from "./discovery";
import { placeFindings, rangeFinder } from "./findings";

const BINARY_FILE = /^(PAR1|Obj.|PFA1|ORC)/s;

/** A table, or a file by itself. */
export interface Checked {
  readonly location: string;
  readonly kind: "table" | "file";
  readonly findings: readonly FileFinding[];
}

export async function lintTable(
  storage: Storage,
  format: FormatName,
  root: string,
  depth: Depth,
  work: Work,
): Promise<FileFinding[]> {
  const linter = LINTERS[format];
  return placeFindings(storage, linter, await linter.checkTable(storage, root, depth, work));
}

/** Undefined for a file that was not asked for by name, and turns out to be no metadata. */
async function lintFile(
  storage: Storage,
  path: string,
  isNamed: boolean,
): Promise<FileFinding[] | undefined> {
  const bytes = await storage.read(path);
  if (isNamed && BINARY_FILE.test(bytes.toString("latin1", 0, 4))) {
    throw invalid(
      `${path} is not a JSON file, and can be checked only as part of its table.`,
      "Give the table's folder.",
    );
  }
  let text: string;
  try {
    text = decodeText(bytes);
  } catch (error) {
    const message = `The file cannot be decoded (${messageOf(error)}), so no engine can load it. Restore it from a backup.`;
    const range = { line: 1, column: 1, endLine: 1, endColumn: 1 };
    return [{ rule: jsonInvalid.code, severity: "error", path, ...range, message }];
  }
  const format = homeOf(path)?.format ?? formatOfText(text) ?? (isNamed ? formatOfName(path) : undefined);
  if (format === undefined) return undefined;
  const rangeOf = rangeFinder(LINTERS[format], text);
  // No engine loads Iceberg metadata from outside a table, so how it was saved does not matter.
  const isLoose = format === "iceberg" && homeOf(path) === undefined;
  return LINTERS[format]
    .lintText(text, fileName(path), isLoose ? undefined : bytes)
    .map(({ rule, severity, span, message }) => ({ rule, severity, path, ...rangeOf(span), message }));
}

function formatOfName(path: string): FormatName {
  return FORMATS.find((format) => format.isCommitFile(fileName(path)))?.name ?? "iceberg";
}

/** A file is checked by itself, unless a deep check finds it to be a table's current version. */
async function lintNamedFile(storage: Storage, path: string, depth: Depth, work: Work): Promise<Checked> {
  const home = homeOf(path);
  if (depth === "rows" && home !== undefined && (await standingOf(storage, path)) === "current") {
    const findings = await lintTable(storage, home.format, home.root, depth, work);
    return { location: home.root, kind: "table", findings };
  }
  const findings = (await lintFile(storage, path, true)) ?? [];
  if (depth === "rows") {
    const cause = invalid("The file is not a table's current version.", "Give the table's folder.");
    const skipped = notCheckedFinding({ file: path, span: { start: 0, end: 0 } }, "Its data", cause);
    findings.push(...(await placeFindings(storage, LINTERS.iceberg, [skipped])));
  }
  return { location: path, kind: "file", findings };
}

/** Each table's current version, and the metadata files that belong to no table. */
async function* lintFolder(
  storage: Storage,
  given: string,
  depth: Depth,
  work: Work,
): AsyncGenerator<Checked> {
  // The table's own marker folder stands for the table.
  const own = await locateTable(storage, given).catch(() => undefined);
  const { tables, files } =
    own === undefined
      ? await walk(storage, [given], work.signal, (name) => /metadata\.json(\.gz)?$/.test(name))
      : { tables: [{ location: own.root, format: own.format }], files: [] };
  for (const { location, format } of tables.toSorted((a, b) => a.location.localeCompare(b.location))) {
    yield { location, kind: "table", findings: await lintTable(storage, format.name, location, depth, work) };
  }
  for (const location of files.toSorted()) {
    work.signal.throwIfAborted();
    const findings = await lintFile(storage, location, false);
    if (findings !== undefined) yield { location, kind: "file", findings };
  }
}

export async function lintPaths(
  storage: Storage,
  paths: readonly string[],
  depth: Depth,
  work: Work,
): Promise<Checked[]> {
  const all = new Map<string, Checked>();
  for (const given of paths) {
    const location = absoluteLocation(given);
    const isFile = (await storage.stat(location)) !== undefined;
    let isEmpty = true;
    for await (const checked of isFile
      ? [await lintNamedFile(storage, location, depth, work)]
      : lintFolder(storage, location, depth, work)) {
      all.set(checked.location, checked);
      isEmpty = false;
    }
    // A mistyped path must not pass for a clean table.
    if (isEmpty)
      throw notFound(
        `There is no table or metadata file at ${given}.`,
        "Give a metadata file, or a folder that holds tables.",
      );
  }
  return [...all.values()];
}
