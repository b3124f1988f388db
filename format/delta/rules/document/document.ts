// One log file as the rules see it: its actions with their positions, and its encoding and layout.
import {
  type JsonNode,
  type Located,
  type ObjectNode,
  itemsOf,
  objectOf,
  stringOf,
} from "../../../codec/json/node";
import { type JsonTree, parseJsonLines, parseJsonSequence } from "../../../codec/json/tree";
import { markedEncoding } from "../../../codec/text";
import type { Fix, Problem, Rule } from "../../../model/finding";
import { logFileKind } from "../../log/listing";

/** How a file's bytes depart from plain UTF-8, which its decoded text no longer shows. */
export type Encoding = "byte-order mark" | "UTF-16" | "gzip";

export interface ActionNode {
  /** Such as `add`. */
  readonly kind: string;
  readonly body: JsonNode;
  /** The object that holds it, and that object's index in the file. */
  readonly holder: ObjectNode;
  readonly line: number;
}

export interface LogDocument {
  readonly text: string;
  readonly kind: ReturnType<typeof logFileKind>;
  readonly encoding: Encoding | undefined;
  /** `binary` is text that was never decoded, and is not parsed. */
  readonly layout: "lines" | "pretty-printed" | "run together" | "array" | "binary";
  /** One for each action's object, whatever the layout. */
  readonly lines: readonly JsonTree[];
  readonly actions: readonly ActionNode[];
}

export type DeltaRule = Rule<LogDocument>;

const ACTION_KINDS = new Set([
  ...["add", "remove", "cdc", "metaData", "protocol", "txn", "domainMetadata", "commitInfo"],
  ...["sidecar", "checkpointMetadata"],
]);

export function encodingOf(stored: Uint8Array): Encoding | undefined {
  return stored[0] === 0x1f && stored[1] === 0x8b ? "gzip" : markedEncoding(stored);
}

/** Whether the line is a JSON object with no syntax error. */
export function isValidObject({ root, faults }: JsonTree): boolean {
  return root.kind === "object" && faults.every(({ kind }) => kind === "repeated-key");
}

function parseLayout(text: string): Pick<LogDocument, "layout" | "lines"> {
  if (text.startsWith("\x1f") || text.slice(0, 4).includes("\0")) return { layout: "binary", lines: [] };
  const isSpread = ({ start, end }: JsonNode): boolean => text.slice(start, end).trimEnd().includes("\n");
  const lines = parseJsonLines(text);
  if (!lines.every(isValidObject)) {
    const values = parseJsonSequence(text) ?? [];
    const isArray = values.length === 1 && values[0]?.kind === "array";
    const roots = isArray ? itemsOf(values[0]) : values;
    if (roots.length > 0 && roots.every(({ kind }) => kind === "object")) {
      return {
        layout: isArray ? "array" : roots.some(isSpread) ? "pretty-printed" : "run together",
        lines: roots.map((root) => ({ root, faults: [] })),
      };
    }
  }
  return { layout: lines.some(({ root }) => isSpread(root)) ? "pretty-printed" : "lines", lines };
}

export function readLogDocument(text: string, name: string, encoding?: Encoding): LogDocument {
  const { layout, lines } = parseLayout(text);
  const actions: ActionNode[] = [];
  for (const [line, { root }] of lines.entries()) {
    if (root.kind !== "object") continue;
    // Some writers spell out every kind of action on each line, all but one of them null.
    for (const [kind, body] of root.members)
      if (ACTION_KINDS.has(kind) && body.kind !== "null") actions.push({ kind, body, holder: root, line });
  }
  encoding ??= text.startsWith("\uFEFF") ? "byte-order mark" : undefined;
  return { text, kind: logFileKind(name), encoding, layout, lines, actions };
}

export function bodiesOf({ actions }: LogDocument, kind: string): ObjectNode[] {
  return actions.flatMap((action) => (action.kind === kind ? (objectOf(action.body) ?? []) : []));
}

/** Undefined when the value is not an object, or has no such member. */
export function memberOf(node: JsonNode | undefined, key: string): JsonNode | undefined {
  return objectOf(node)?.members.get(key);
}

export function stringsIn(list: JsonNode | undefined): Located<string>[] {
  return itemsOf(list).flatMap((item) => stringOf(item) ?? []);
}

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

/** However many faults a file's encoding and layout have, they make one finding. */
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
