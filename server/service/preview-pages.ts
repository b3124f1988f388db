// The long lists of a preview. A front end gets the start of each with the preview, and asks for the rest by the page.
import type { Plan } from "../../format/model/plan";
import type { Listing, Preview } from "../../format/model/preview";
import type { PreviewPage, PreviewPageParams } from "../protocol";

const LISTED_ROWS = 1000;

function shortened(listing: Listing): Listing {
  return { ...listing, rows: listing.rows.slice(0, LISTED_ROWS), total: listing.rows.length };
}

export function withShortListings(preview: Preview): Preview {
  const { listing, versionsLost } = preview;
  return {
    ...preview,
    ...(listing && { listing: shortened(listing) }),
    ...(versionsLost && { versionsLost: shortened(versionsLost) }),
  };
}

/** The rows that have every word of the filter, in any case. */
function matching(rows: Listing["rows"], filter: string): Listing["rows"] {
  const words = filter.toLowerCase().match(/\S+/g);
  if (words === null) return rows;
  return rows.filter((cells) => {
    const text = cells.flatMap((cell) => (typeof cell === "object" ? [] : String(cell))).join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  });
}

export async function previewPage(
  { preview, readRows }: Plan,
  { list, filter = "", offset, limit }: PreviewPageParams,
  signal: AbortSignal,
): Promise<PreviewPage> {
  signal.throwIfAborted();
  if (list !== "rows") {
    const rows = matching(preview[list]?.rows ?? [], filter);
    return { items: rows.slice(offset, offset + limit).map((cells) => ({ cells })), total: rows.length };
  }
  const { inserted = 0, updated = 0, deleted = 0 } = preview.rows ?? {};
  return { items: (await readRows?.({ offset, limit }, signal)) ?? [], total: inserted + updated + deleted };
}
