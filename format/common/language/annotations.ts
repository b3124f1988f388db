// What is shown on top of the text: hovers, hints and links.
import type { Span } from "../../model/finding";
import { code, oneLine, paragraphs } from "./markdown";
import { holds, perReading, placeAt, placesOf } from "./values";
import type { Link, Place, Reading } from "./reading";
import { lookUp, scalarOf } from "./descriptors";

const MOST_HINTS = 2000;
const MOST_LINKS = 5000;
const LONGEST_HINT = 60;

export async function hoverAt(
  reading: Reading,
  offset: number,
): Promise<{ span: Span; markdown: string } | undefined> {
  const place = placeAt(reading, offset);
  if (place === undefined) return undefined;
  const { node, term } = place;
  const value = scalarOf(node) ?? "";
  const choice = lookUp(term.choices, value);
  const named = place.key === undefined ? place.parent : place;
  const meaning = term.meaning ?? named?.term.meaning;
  const ofKey = meaning && named?.key !== undefined ? `${code(named.key)}: ${meaning}` : meaning;
  const ofValue = paragraphs(choice && `${code(value)}: ${choice}`, await term.explain?.(place));
  const key = holds(node.key, offset) ? node.key : undefined;
  const sections = (key === undefined ? [ofValue, ofKey] : [ofKey, ofValue]).filter(Boolean);
  return sections.length === 0 ? undefined : { span: key ?? node, markdown: sections.join("\n\n---\n\n") };
}

function hintOffset({ node, term }: Place): number {
  return ((term.isName === true ? node.key : undefined) ?? node).end;
}

export function hintsIn(reading: Reading, within: Span): { offset: number; label: string }[] {
  const places = placesOf(
    reading,
    { within },
    (place) => "hint" in place.term && holds(within, hintOffset(place)),
  );
  // Some editors ask for the whole file at once. They open it at its start, and its newest entries are at its end.
  places.splice(MOST_HINTS / 2, Math.max(0, places.length - MOST_HINTS));
  return places.flatMap((place) => {
    const label = place.term.hint?.(place);
    if (!label) return [];
    const line = oneLine(label, LONGEST_HINT);
    // Digits after digits would read as one number.
    return [{ offset: hintOffset(place), label: /^\d/.test(line) ? `(${line})` : line }];
  });
}

function linkOf(place: Place | undefined): (Link & { span: Span }) | undefined {
  const link = place?.term.link?.(place);
  if (place === undefined || link === undefined) return undefined;
  const quote = place.node.kind === "string" ? 1 : 0;
  return { ...link, span: { start: place.node.start + quote, end: place.node.end - quote } };
}

/** In the order of the text, or VS Code keeps its own link for a `file:` path, which may lead to a copy's original. */
export const linksOf = perReading((reading) =>
  placesOf(reading, {}, ({ term }) => "link" in term)
    .slice(-MOST_LINKS)
    .flatMap((place) => linkOf(place) ?? []),
);

export function isOnLink(reading: Reading, offset: number): boolean {
  return holds(linkOf(placeAt(reading, offset))?.span, offset);
}
