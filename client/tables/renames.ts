// Where tables have gone that were renamed, or whose folders were moved.
import pLimit from "p-limit";
import type * as vscode from "vscode";
import {
  addressOf,
  contentsRequest,
  describeRequest,
  pathOfAddress,
  type TableEntry,
  type TableSummary,
} from "../../server/protocol";
import type { Server } from "../base/server";

const RENAMES_KEY = "renamedTables";
const MAX_RENAMES = 100;

/** A namespace may hold thousands of tables, and each must be read to learn its id. */
const MAX_CANDIDATES = 30;
const READ_AT_ONCE = 4;

export interface Rename {
  readonly from: string;
  readonly to: string;
}

/** The latest renames, which the workspace keeps for the tabs that the editor restores later. */
export class Renames {
  constructor(private readonly memento: vscode.Memento) {}

  locationNow(location: string): string {
    return this.all().find(({ from }) => from === location)?.to ?? location;
  }

  add({ from, to }: Rename): void {
    const earlier = this.all().map((rename) => (rename.to === from ? { ...rename, to } : rename));
    void this.memento.update(RENAMES_KEY, [{ from, to }, ...earlier].slice(0, MAX_RENAMES));
  }

  /** The location holds a table again. */
  forget(location: string): void {
    const others = this.all().filter(({ from }) => from !== location);
    if (others.length < this.all().length) void this.memento.update(RENAMES_KEY, others);
  }

  private all(): readonly Rename[] {
    return this.memento.get(RENAMES_KEY, []);
  }
}

/** The other tables of an address's namespace. */
export async function siblingsOf(server: Server, location: string): Promise<readonly TableEntry[]> {
  const address = addressOf(pathOfAddress(location)?.slice(0, -1) ?? []);
  return (await server.request(contentsRequest, { address })).tables;
}

/** The candidate that is the table that has gone. Two with its id are copies, and neither is taken for it. */
export async function findRenamed(
  server: Server,
  gone: TableSummary,
  candidates: readonly TableEntry[],
): Promise<string | undefined> {
  if (gone.id === undefined) return undefined;
  const read = await pLimit(READ_AT_ONCE).map(candidates.slice(0, MAX_CANDIDATES), ({ location }) =>
    server.request(describeRequest, { table: location }).catch(() => undefined),
  );
  // A rename in a catalog leaves the files where they are.
  const isInCatalog = pathOfAddress(gone.location) !== undefined;
  const [only, another] = read.filter(
    (table) => table?.id === gone.id && (!isInCatalog || table?.commitFolder === gone.commitFolder),
  );
  return another === undefined ? only?.location : undefined;
}
