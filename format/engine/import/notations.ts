// Numbers and dates as people write them. An ambiguous text is resolved only by the other texts in its column.
import { parseDate } from "../../base/time";

/** What a text means under each of two conventions, in the spelling that `parseScalar` reads. */
type Readings = readonly [string | undefined, string | undefined];

interface Notation {
  readonly readings: (text: string) => Readings;
  /** The two conventions, as a preview names them. */
  readonly names: readonly [string, string];
  readonly remedy: string;
}

const WITH_POINT = /^[+-]?(\d*|[1-9]\d{0,2}(?:[, '’\u00a0\u202f]\d{3})+)(\.\d*)?(e[+-]?\d+)?$/i;
const WITH_COMMA = /^[+-]?(\d+|[1-9]\d{0,2}(?:[. '’\u00a0\u202f]\d{3})+)(,\d+)?(e[+-]?\d+)?$/i;

export const NUMBERS: Notation = {
  readings: (text) => [
    WITH_POINT.test(text) && /\d/.test(text) ? text.replace(/[^\de.+-]/gi, "") : undefined,
    WITH_COMMA.test(text) ? text.replace(/[^\de,+-]/gi, "").replace(",", ".") : undefined,
  ],
  names: ["a decimal point", "a decimal comma"],
  remedy:
    "Write numbers with no thousands separator, and with a decimal point, in a file separated by commas.",
};

export const DATES: Notation = {
  readings(text) {
    const [, first = "", , second = "", third = "", time = ""] =
      /^(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?([T ].*)?$/.exec(text) ?? [];
    const iso = (year: string, month: string, day: string): string | undefined => {
      const date = `${year}-${month}-${day}`;
      return parseDate(date) === undefined ? undefined : date + time;
    };
    if (first.length === 4) return [iso(first, second, third), iso(first, second, third)];
    return first === second
      ? [iso(third, first, first), iso(third, first, first)]
      : [iso(third, second, first), iso(third, first, second)];
  },
  names: ["the day before the month", "the month before the day"],
  remedy: "Write dates as 2026-03-01.",
};

type Reading = { readonly text: string } | { readonly either: readonly [string, string] };

export interface ColumnNotation {
  /** The zone of the times that give none. */
  readonly timeZone: string;
  /** Notes which conventions a text of the column follows. */
  see(text: string): void;
  /** The index of the convention for an ambiguous text. Undefined if the column's texts do not decide it. */
  conventionOf(notation: Notation, text?: string): 0 | 1 | undefined;
  /** A text that follows neither convention comes back as it is. */
  read(notation: Notation, text: string): Reading;
  /** The conventions that were met and are not the usual ones. */
  readonly found: ReadonlySet<string>;
}

export function columnNotation(delimiter: string | undefined, timeZone = "UTC"): ColumnNotation {
  const found = new Set<string>();
  const seen = new Map([NUMBERS, DATES].map((notation) => [notation, new Set<0 | 1>()]));

  function conventionOf(notation: Notation, text = ""): 0 | 1 | undefined {
    const [convention, other] = seen.get(notation) ?? [];
    if (convention !== undefined) return other === undefined ? convention : undefined;
    // Read 1.234 as a decimal unless the delimiter is a semicolon, which suggests a locale with a decimal comma.
    return notation === NUMBERS && delimiter !== ";" && !text.includes(",") ? 0 : undefined;
  }

  return {
    found,
    timeZone,
    conventionOf,
    see(text) {
      for (const [notation, conventions] of seen) {
        const [first, second] = notation.readings(text.trim());
        if ((first === undefined) !== (second === undefined)) conventions.add(first === undefined ? 1 : 0);
      }
    },
    read(notation, text) {
      const readings = notation.readings(text);
      const [first, second] = readings;
      if (first === second) return { text: first ?? text };
      const convention = first === undefined ? 1 : second === undefined ? 0 : conventionOf(notation, text);
      if (convention === undefined) return { either: [first ?? "", second ?? ""] };
      if (readings[convention] !== text) found.add(notation.names[convention]);
      return { text: readings[convention] ?? text };
    },
  };
}
