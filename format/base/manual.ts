// How a message cites the manual: `docs/sql.md`, or `docs/sql.md#settings` for one heading. Each front end turns that
// into something that its user can open.

const CITATION = /(?<=^| )(docs\/[a-z\d-]+\.md(?:#[a-z\d-]+)?)(?![\w/])/;

/** The first citation in the text. */
export function citationIn(text: string): string | undefined {
  return CITATION.exec(text)?.[0];
}

interface TextPart {
  readonly text: string;
  /** Set where `text` is the words that stand for a citation. */
  readonly citation?: string;
}

/** The text in pieces, with "the manual" in place of each citation. */
export function manualParts(text: string): TextPart[] {
  return text.split(CITATION).map((piece, index, pieces) => {
    if (index % 2 === 0) return { text: piece };
    const startsSentence = /^$|[.?] $/.test(pieces[index - 1] ?? "");
    return { text: startsSentence ? "The manual" : "the manual", citation: piece };
  });
}

/** For text that is shown beside a button or a link to the cited page. */
export function withoutCitations(text: string): string {
  return manualParts(text)
    .map((part) => part.text)
    .join("");
}
