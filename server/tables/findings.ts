// From findings as rules give them to lines and columns in the stored files.
import { TextDocument } from "vscode-languageserver-textdocument";
import type { JsonPath } from "../../format/codec/json-node";
import { decodeText } from "../../format/codec/text";
import type { Span } from "../../format/finding";
import type { Storage } from "../../format/storage/storage";
import type { Linter, TableFinding } from "../../format/table-rule";
import type { FileFinding, FileRange } from "../protocol";

export type Locate = (target: Span | JsonPath) => FileRange;

export function rangeFinder(linter: Linter, text: string): Locate {
  const document = TextDocument.create("", "json", 0, text);
  let locator: ReturnType<Linter["locator"]> | undefined;
  return (target) => {
    const span = "start" in target ? target : (locator ??= linter.locator(text))(target);
    const [start, end] = [document.positionAt(span.start), document.positionAt(span.end)];
    return {
      line: start.line + 1,
      column: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
    };
  };
}

/** In the order of their files, and within each file. */
export async function placeFindings(
  storage: Storage,
  linter: Linter,
  findings: readonly TableFinding[],
): Promise<FileFinding[]> {
  const finders = new Map<string, Locate>();
  async function rangeIn(file: string, target: Span | JsonPath): Promise<FileRange> {
    // What cannot be read as text is marked at its start.
    const text = (): Promise<string> =>
      file.endsWith(".parquet") ? Promise.resolve("") : storage.read(file).then(decodeText);
    const locate = finders.get(file) ?? rangeFinder(linter, await text().catch(() => ""));
    finders.set(file, locate);
    return locate(target);
  }

  const placed: FileFinding[] = [];
  for (const { rule, severity, message, at, related = [] } of findings) {
    const files = [];
    for (const { location, message, path, document } of related)
      files.push({ path: location, ...(path && (await rangeIn(location, path))), message, document });
    placed.push({
      rule,
      severity,
      path: at.file,
      ...(await rangeIn(at.file, "span" in at ? at.span : at.path)),
      message,
      entry: "path" in at ? at.path : undefined,
      related: files.length === 0 ? undefined : files,
    });
  }
  return placed.sort(
    (left, right) =>
      left.path.localeCompare(right.path) || left.line - right.line || left.column - right.column,
  );
}
