// The pages of the manual, which ship beside the bundles.
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { manualParts } from "../../format/base/manual";

// This runs from a bundle in dist/, which is beside docs/.
const HOME = path.join(__dirname, "..");

interface Place {
  readonly file: string;
  readonly heading?: string;
  readonly line: number;
}

/** The headings of each page that has been read. Undefined for one that is not installed. */
const pages = new Map<string, readonly Required<Place>[] | undefined>();

function readHeadings(file: string): Required<Place>[] | undefined {
  try {
    return readFileSync(file, "utf8")
      .split("\n")
      .flatMap((text, index) => {
        const heading = /^#+ (.+)/.exec(text)?.[1];
        return heading === undefined ? [] : [{ file, heading, line: index + 1 }];
      });
  } catch {
    return undefined;
  }
}

function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
}

function placeOf(citation: string): Place | undefined {
  const [page = "", anchor] = citation.split("#");
  const file = path.join(HOME, page);
  if (!pages.has(file)) pages.set(file, readHeadings(file));
  const headings = pages.get(file);
  return headings && (headings.find(({ heading }) => anchorOf(heading) === anchor) ?? { file, line: 1 });
}

/** A link that an editor opens at the cited heading. */
export function manualLink(citation: string): string | undefined {
  const place = placeOf(citation);
  return place && `${pathToFileURL(place.file).href}#L${place.line}`;
}

/** Makes each cited page's path absolute, because a terminal's working folder is seldom the one that holds the manual. */
export function withManualPath(text: string): string {
  return manualParts(text)
    .map(({ text: words, citation }) => {
      if (citation === undefined) return words;
      const { file = citation, heading } = placeOf(citation) ?? {};
      return heading === undefined ? file : `"${heading}" in ${file}`;
    })
    .join("");
}
