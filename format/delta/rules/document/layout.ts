// Faults in a whole file's encoding or layout. However many it has, they make one finding.
import type { Fix, Problem } from "../../../model/finding";
import { type Encoding, type LogDocument, isValidObject } from "./document";

const CAUSES: Readonly<
  Record<Encoding | Exclude<LogDocument["layout"], "lines">, readonly [string, string]>
> = {
  "byte-order mark": ["starts with a byte-order mark", "delta-rs refuses the table"],
  "UTF-16": ["is saved as UTF-16", "Spark and delta-rs refuse the table"],
  gzip: ["is compressed with gzip", "delta-rs refuses the table"],
  binary: ["is UTF-16, compressed, or not text at all", "engines refuse the table"],
  array: ["wraps its actions in an array", "delta-rs refuses the table"],
  "pretty-printed": [
    "spreads an action over several lines",
    "Spark refuses the table, though delta-rs copes",
  ],
  "run together": [
    "has several actions on one line",
    "Spark silently reads only the first, though delta-rs reads them all",
  ],
};

function fixOf({ text, layout, lines }: LogDocument): Fix | undefined {
  if (layout === "lines" && text.startsWith("\uFEFF"))
    return { title: "Remove the byte-order mark", changes: [{ span: { start: 0, end: 1 }, text: "" }] };
  if (layout === "lines" || layout === "binary" || !lines.every(isValidObject)) return undefined;
  const compact = lines.map(
    ({ root }) => `${text.slice(root.start, root.end).replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, "$1")}\n`,
  );
  return {
    title: "Write one action a line",
    changes: [{ span: { start: 0, end: text.length }, text: compact.join("") }],
  };
}

export function layoutProblem(document: LogDocument): Problem | undefined {
  const { text, encoding, layout, lines } = document;
  const span = { start: 0, end: Math.min(1, text.length) };
  if (lines.length === 0 && layout !== "binary") {
    return {
      span,
      severity: "warning",
      message:
        "The file is empty, as an interrupted copy leaves it. Spark and delta-rs take it for a commit that changed nothing, " +
        "and Lakescope refuses to read past it. Restore the file from a backup.",
    };
  }
  const causes = [layout === "binary" ? undefined : encoding, layout].flatMap((cause) =>
    cause === undefined || cause === "lines" ? [] : [CAUSES[cause]],
  );
  if (causes[0] === undefined) return undefined;
  const fix = fixOf(document);
  return {
    span,
    message: `The file ${causes.map(([cause]) => cause).join(" and ")}, so ${causes[0][1]}. Save it as plain UTF-8, with one action a line.`,
    ...(fix && { fix }),
  };
}
