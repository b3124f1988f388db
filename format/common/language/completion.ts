// Completion of keys and values. Each item comes with the quotes and commas that keep the JSON valid.
import { type JsonNode, itemsOf, objectOf } from "../../codec/json/node";
import type { Span } from "../../model/finding";
import { oneLine } from "./markdown";
import { childValue, findValues } from "./values";
import type { DescribedValue, ParsedDocument, Suggestion, Descriptor } from "./language";
import { type Token, isPunctuation, tokensOf, unquoted } from "./tokens";

export interface Completion {
  readonly kind: "key" | "value";
  readonly label: string;
  readonly detail?: string;
  /** Markdown. */
  readonly meaning?: string;
  /** What to insert: the text before the part that is left to type, that part, and the text after it. */
  readonly parts: readonly [string, string, string];
  /** Whether there will be values to offer once it is inserted. */
  readonly suggestsAgain?: boolean;
}

interface Completions {
  /** What an accepted item replaces. */
  readonly span: Span;
  readonly isQuoted: boolean;
  /** Where to insert the comma that the previous entry lacks. */
  readonly commaAt?: number;
  readonly items: readonly Completion[];
}

const EMPTY_VALUES: Readonly<Record<Descriptor["json"], readonly [string, string, string]>> = {
  string: ['"', "", '"'],
  number: ["", "0", ""],
  boolean: ["", "false", ""],
  object: ["{", "", "}"],
  array: ["[", "", "]"],
};

interface Cursor {
  /** The tokens since the container's last complete entry, or since its opening bracket. */
  readonly before: readonly Token[];
  readonly at?: Token;
  readonly after: readonly Token[];
}

function isInside(node: JsonNode, offset: number): boolean {
  return "complete" in node && node.start < offset && (offset < node.end || !node.complete);
}

function entriesOf(node: JsonNode): readonly JsonNode[] {
  return node.kind === "object" ? [...node.members.values()] : itemsOf(node);
}

function cursorIn(text: string, container: JsonNode, offset: number): Cursor {
  const passed = entriesOf(container).filter((node) => node.start < node.end && node.end < offset);
  const from = passed.reduce((last, { end }) => Math.max(last, end), container.start + 1);
  const before: Token[] = [{ start: from - 1, end: from, text: passed.length === 0 ? "{" : "}" }];
  const after: Token[] = [];
  let at: Token | undefined;
  for (const token of tokensOf(text, from, container.end)) {
    if (at === undefined && !isPunctuation(token) && token.start <= offset && offset <= token.end) at = token;
    else if (token.end <= offset) before.push(token);
    else if (after.push(token) === 2) break;
  }
  return { before, at, after };
}

export function choicesOf(descriptor: Descriptor, choices = descriptor.choices): Suggestion[] {
  const named = choices ?? (descriptor.json === "boolean" ? { true: "", false: "" } : {});
  return Object.entries(named).map(([label, detail]) => ({
    label,
    detail: detail.replaceAll("`", ""),
    json: descriptor.json === "string" ? JSON.stringify(label) : label,
  }));
}

function keyItems(object: DescribedValue, { at, after }: Cursor, comma: string, space: string): Completion[] {
  const { node, descriptor, facts } = object;
  const hasValue = at !== undefined && after[0]?.text === ":";
  const present = new Set(objectOf(node)?.members.keys());
  if (hasValue) present.delete(unquoted(at));
  if (descriptor.isSingle === true && present.size > 0) return [];
  return Object.entries(descriptor.keys?.(object) ?? {})
    .filter(([key, member]) => !present.has(key) && member.isOffered?.(facts) !== false)
    .map(([label, member]) => {
      const [open, blank, close] = EMPTY_VALUES[member.isEmbedded === true ? "string" : member.json];
      const name = JSON.stringify(label);
      return {
        kind: "key",
        label: oneLine(label),
        meaning: member.meaning,
        parts: hasValue ? [name, "", ""] : [`${name}:${space}${open}`, blank, close + comma],
        suggestsAgain:
          !hasValue && member.json === "string" && ("suggest" in member || member.choices !== undefined),
      };
    });
}

function valueItems(
  container: DescribedValue,
  key: string | undefined,
  span: Span,
  comma: string,
): Completion[] {
  const value = childValue(container, key, { ...span, kind: "damaged", key: undefined, text: "" });
  if (value === undefined) return [];
  const others = itemsOf(container.node).filter(({ start }) => start !== span.start);
  const listed = new Set(others.map((node) => ("text" in node ? node.text : "")));
  return (value.descriptor.suggest?.(value) ?? choicesOf(value.descriptor))
    .filter(({ label }) => !listed.has(label))
    .map(({ label, json, detail }) => ({
      kind: "value",
      label: oneLine(label),
      detail: detail && oneLine(detail),
      parts: [json + comma, "", ""],
    }));
}

/** `space` is what follows a colon. */
export function completionsAt(
  parsed: ParsedDocument,
  offset: number,
  space: string,
): Completions | undefined {
  const within = { start: offset, end: offset };
  const container = findValues(parsed, { within }, ({ node }) => isInside(node, offset)).at(-1);
  // The cursor may be deeper, in a container that has no descriptor.
  const containsCursor = (node: JsonNode): boolean =>
    "complete" in node && node.start < offset && offset <= node.end;
  if (container === undefined || entriesOf(container.node).some(containsCursor)) return undefined;

  let cursor = cursorIn(parsed.text, container.node, offset);
  const previous = cursor.before.at(-1);
  const owner = previous?.text === ":" ? cursor.before.at(-2) : undefined;
  const isValue = container.node.kind === "array" || owner !== undefined;
  // Just before an existing key, the user is adding a new entry, or the previous entry's missing value.
  if (cursor.at?.start === offset && cursor.after[0]?.text === ":")
    cursor = { before: cursor.before, after: [cursor.at, ...cursor.after] };
  const { at, after } = cursor;
  const isKeyNext = after[1]?.text === ":";
  const isLast = after[0] === undefined || [",", "}", "]"].includes(after[0].text);
  // Anything else that follows is the rest of this entry, and would be left standing beside the new text.
  const isRenaming = !isValue && at !== undefined && after[0]?.text === ":";
  if (!isLast && !isKeyNext && !isRenaming && container.node.kind === "object") return undefined;

  const span = at === undefined ? within : { start: at.start, end: at.end };
  const comma = isLast ? "" : ",";
  const lacksComma = previous !== undefined && !["{", ",", ":"].includes(previous.text);
  return {
    span,
    isQuoted: at?.text.startsWith('"') === true,
    commaAt: lacksComma ? previous.end : undefined,
    items: isValue
      ? valueItems(container, owner && unquoted(owner), span, comma)
      : keyItems(container, cursor, comma, space),
  };
}
