import { versionsRequest, type VersionsPage } from "../../server/protocol";
import type { Server } from "../base/server";

export type ListedVersion = VersionsPage["items"][number];

const SEARCH_PAGE = 2000;

/** Undefined when the table has no such version, as after it has expired. */
export async function findVersion(
  server: Server,
  table: string,
  id: string,
): Promise<ListedVersion | undefined> {
  for (let offset = 0; ; offset += SEARCH_PAGE) {
    const { items, total } = await server.request(versionsRequest, { table, offset, limit: SEARCH_PAGE });
    const version = items.find((item) => item.id === id);
    if (version !== undefined || offset + SEARCH_PAGE >= total) return version;
  }
}
