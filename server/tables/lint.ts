// Lints files and folders on disk.
import { TextDocument } from "vscode-languageserver-textdocument";
import { decodeText } from "../../format/codec/text";
import { messageOf, notFound } from "../../format/errors";
import type { Severity } from "../../format/finding";
import { lintMetadata, looksLikeIcebergMetadata } from "../../format/iceberg/rules";
import { jsonInvalid } from "../../format/iceberg/rules/json-invalid";
import { absoluteLocation } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { walk } from "./discovery";

export interface FileFinding {
  readonly rule: string;
  readonly severity: Severity;
  readonly path: string;
  /** Both start at 1. */
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

export interface LintReport {
  readonly fileCount: number;
  readonly findings: readonly FileFinding[];
  /** Tables of a format that has no rules, which is neither a pass nor an error. */
  readonly notChecked: readonly string[];
}

/** Undefined for a file that is only checked if it turns out to be metadata, and does not. */
async function lintFile(
  storage: Storage,
  path: string,
  isCertain: boolean,
): Promise<FileFinding[] | undefined> {
  const bytes = await storage.read(path);
  let text: string;
  try {
    text = decodeText(bytes);
  } catch (error) {
    const message = `The file starts as gzip but cannot be unpacked (${messageOf(error)}), so no engine can load it. Restore it from a backup.`;
    return [{ rule: jsonInvalid.code, severity: "error", path, line: 1, column: 1, message }];
  }
  if (!isCertain && !looksLikeIcebergMetadata(text)) return undefined;
  const document = TextDocument.create(path, "json", 0, text);
  return lintMetadata(text).map(({ rule, severity, span, message }) => {
    const { line, character } = document.positionAt(span.start);
    return { rule, severity, path, line: line + 1, column: character + 1, message };
  });
}

/** In a folder: each table's current version, and metadata files that belong to no table. */
async function filesUnder(
  storage: Storage,
  location: string,
  notChecked: Set<string>,
  signal: AbortSignal,
): Promise<(readonly [path: string, isCertain: boolean])[]> {
  if ((await storage.stat(location)) !== undefined) return [[location, true]];
  const { tables, files } = await walk(storage, [location], signal, (name) =>
    /metadata\.json(\.gz)?$/.test(name),
  );
  const current: string[] = [];
  for (const table of tables) {
    const paths = await table.format.filesToLint(storage, table.location);
    if (paths.length === 0) notChecked.add(table.location);
    current.push(...paths);
  }
  return [
    ...current.map((path) => [path, true] as const),
    ...files.map((path) => [path, /\/metadata\/[^/]*\.metadata\.json/.test(path)] as const),
  ];
}

export async function lintPaths(
  storage: Storage,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<LintReport> {
  const checked = new Map<string, FileFinding[]>();
  const notChecked: string[] = [];
  for (const given of paths) {
    const skipped = new Set<string>();
    const files = await filesUnder(storage, absoluteLocation(given), skipped, signal);
    notChecked.push(...skipped);
    let isEmpty = skipped.size === 0;
    for (const [path, isCertain] of files.sort()) {
      signal.throwIfAborted();
      const findings = checked.get(path) ?? (await lintFile(storage, path, isCertain));
      if (findings === undefined) continue;
      checked.set(path, findings);
      isEmpty = false;
    }
    // A mistyped path must not pass for a clean table.
    if (isEmpty)
      throw notFound(
        `There is no table or metadata file at ${given}.`,
        "Give a metadata file, or a folder that holds tables.",
      );
  }
  return { fileCount: checked.size, findings: [...checked.values()].flat(), notChecked };
}
