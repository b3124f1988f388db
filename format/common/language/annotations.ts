// What is shown on top of the text: hovers, hints and links.
import type { Span } from "../../model/finding";
import { code, oneLine, paragraphs } from "./markdown";
import { holds, valueAt, findValues } from "./values";
import type { Link, DescribedValue, ParsedDocument } from "./language";
import { lookUp, scalarOf } from "./descriptors";
import { memoized } from "../memoized";

const MAX_HINTS = 2000;
const MAX_LINKS = 5000;
const MAX_HINT_LENGTH = 60;

export async function hoverAt(
  parsed: ParsedDocument,
  offset: number,
): Promise<{ span: Span; markdown: string } | undefined> {
  const value = valueAt(parsed, offset);
  if (value === undefined) return undefined;
  const { node, descriptor } = value;
  const scalar = scalarOf(node) ?? "";
  const choice = lookUp(descriptor.choices, scalar);
  const named = value.key === undefined ? value.parent : value;
  const meaning = descriptor.meaning ?? named?.descriptor.meaning;
  const ofKey = meaning && named?.key !== undefined ? `${code(named.key)}: ${meaning}` : meaning;
  const ofValue = paragraphs(choice && `${code(scalar)}: ${choice}`, await descriptor.explain?.(value));
  const key = holds(node.key, offset) ? node.key : undefined;
  const sections = (key === undefined ? [ofValue, ofKey] : [ofKey, ofValue]).filter(Boolean);
  return sections.length === 0 ? undefined : { span: key ?? node, markdown: sections.join("\n\n---\n\n") };
}

function hintOffset({ node, descriptor }: DescribedValue): number {
  return ((descriptor.isName === true ? node.key : undefined) ?? node).end;
}

export function hintsIn(parsed: ParsedDocument, within: Span): { offset: number; label: string }[] {
  const values = findValues(
    parsed,
    { within },
    (value) => "hint" in value.descriptor && holds(within, hintOffset(value)),
  );
  // Some editors ask for the whole file at once. They open it at its start, and its newest entries are at its end.
  values.splice(MAX_HINTS / 2, Math.max(0, values.length - MAX_HINTS));
  return values.flatMap((value) => {
    const label = value.descriptor.hint?.(value);
    if (!label) return [];
    const line = oneLine(label, MAX_HINT_LENGTH);
    // Digits after digits would read as one number.
    return [{ offset: hintOffset(value), label: /^\d/.test(line) ? `(${line})` : line }];
  });
}

function linkOf(value: DescribedValue | undefined): (Link & { span: Span }) | undefined {
  const link = value?.descriptor.link?.(value);
  if (value === undefined || link === undefined) return undefined;
  const quote = value.node.kind === "string" ? 1 : 0;
  return { ...link, span: { start: value.node.start + quote, end: value.node.end - quote } };
}

/**
 * Links must be in text order, or VS Code keeps its own link for a `file:` path. In a copied table, that link leads
 * to the original.
 */
export const linksOf = memoized((parsed: ParsedDocument) =>
  findValues(parsed, {}, ({ descriptor }) => "link" in descriptor)
    .slice(-MAX_LINKS)
    .flatMap((value) => linkOf(value) ?? []),
);

export function isOnLink(parsed: ParsedDocument, offset: number): boolean {
  return holds(linkOf(valueAt(parsed, offset))?.span, offset);
}
