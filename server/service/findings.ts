// Turns the offsets and JSON paths of findings into lines and columns of the stored files.
import type { JsonPath } from "../../format/codec/json/node";
import { decodeText } from "../../format/codec/text";
import type { Span } from "../../format/model/finding";
import type { Storage } from "../../format/storage/storage";
import type { Linter, TableFinding } from "../../format/common/lint/table-rule";
import type { FileFinding, FileRange } from "../protocol";

export type Locate = (target: Span | JsonPath) => FileRange;

/** Where each line starts. The LSP library's TextDocument tests every character, which is slow on 50 MB. */
function lineStarts(text: string): number[] {
  const starts = [0];
  const unified = text.includes("\r") ? text.replace(/\r(?!\n)/g, "\n") : text;
  for (let at = unified.indexOf("\n"); at >= 0; at = unified.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

function positionAt(
  text: string,
  starts: readonly number[],
  wanted: number,
): { line: number; column: number } {
  const isInsideBreak = wanted > 0 && text.startsWith("\r\n", wanted - 1);
  const offset = Math.min(wanted, text.length) - Number(isInsideBreak);
  let [low, high] = [1, starts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return { line: low, column: offset - (starts[low - 1] ?? 0) + 1 };
}

export function rangeFinder(linter: Linter, text: string): Locate {
  let starts: readonly number[] | undefined;
  let locator: ReturnType<Linter["locator"]> | undefined;
  return (target) => {
    const span = "start" in target ? target : (locator ??= linter.locator(text))(target);
    starts ??= lineStarts(text);
    const end = positionAt(text, starts, span.end);
    return { ...positionAt(text, starts, span.start), endLine: end.line, endColumn: end.column };
  };
}

/** The result is sorted by file, line and column. */
export async function locateFindings(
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

  const located: FileFinding[] = [];
  for (const { rule, severity, message, at, related = [] } of findings) {
    const files = [];
    for (const { location, message, path, document } of related)
      files.push({ path: location, ...(path && (await rangeIn(location, path))), message, document });
    located.push({
      rule,
      severity,
      path: at.file,
      ...(await rangeIn(at.file, "span" in at ? at.span : at.path)),
      message,
      entry: "path" in at ? at.path : undefined,
      related: files.length === 0 ? undefined : files,
    });
  }
  return located.sort(
    (left, right) =>
      left.path.localeCompare(right.path) || left.line - right.line || left.column - right.column,
  );
}
