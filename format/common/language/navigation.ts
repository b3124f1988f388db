// From a mention of an id or a name to its definition, and to its other mentions.
import { groupBy } from "../../base/collections";
import { perReading, placeAt, placesOf } from "./values";
import type { Mention, Reading, Target } from "./reading";

/** Each is a parse of its own, and a large commit has tens of thousands. */
const MOST_EMBEDDED = 2000;
const MOST_MENTIONS = 5000;

const mentionsBySymbol = perReading((reading) =>
  groupBy(
    placesOf(reading, { embedded: MOST_EMBEDDED }, ({ term }) => "mention" in term).flatMap(
      (place) => place.term.mention?.(place) ?? [],
    ),
    ({ symbol }) => symbol,
  ),
);

export async function definitionAt(reading: Reading, offset: number): Promise<Target | undefined> {
  const place = placeAt(reading, offset, 1);
  return place?.term.definition?.(place);
}

/** Every mention in the document of what is mentioned at the offset. */
export function mentionsAt(reading: Reading, offset: number): readonly Mention[] {
  const place = placeAt(reading, offset, 1);
  const mention = place?.term.mention?.(place);
  if (mention === undefined) return [];
  return mentionsBySymbol(reading).get(mention.symbol)?.slice(-MOST_MENTIONS) ?? [mention];
}
