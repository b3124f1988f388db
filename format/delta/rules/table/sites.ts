// Where a finding about an action is shown, even when the action is known only from a Parquet checkpoint.
import type { JsonPath } from "../../../codec/json/node";
import type { FindingLocation, RelatedFile, TableProblem } from "../../../common/lint/table-rule";
import { hintFile, logFile } from "../../log/listing";
import type { Log } from "../../log/replay";
import { logDocument } from "../../views/documents";
import { checkpointLocation } from "./checkpoints";
import { type Entry, isFileEntry } from "./state";

export type Site = Pick<TableProblem, "at" | "related">;

export function relatedLogFile(location: string, message: string): RelatedFile {
  return { location, message, ...(location.endsWith(".parquet") && { document: logDocument(location) }) };
}

function identityOf(entry: Entry): string {
  const { domain } = entry.body;
  return `${entry.kind} ${isFileEntry(entry) ? entry.key : typeof domain === "string" ? domain : ""}`;
}

export class Sites {
  readonly #origins = new Map<string, Pick<Entry, "source" | "line">>();

  /** `fallback` is used for an action that is in no JSON file. */
  constructor(readonly fallback: FindingLocation) {}

  /** Records where each action of a commit is. Call it for the commits that a checkpoint covers, oldest first. */
  remember(entries: readonly Entry[]): void {
    for (const entry of entries) {
      if (entry.kind === "remove") this.#origins.delete(identityOf({ ...entry, kind: "add" }));
      else this.#origins.set(identityOf(entry), { source: entry.source, line: entry.line });
    }
  }

  /** For a gap in the commits, in which the protocol or the metadata may have been replaced. */
  forgetDefinition(): void {
    for (const kind of ["protocol", "metaData"]) this.#origins.delete(`${kind} `);
  }

  of(entry: Entry, ...path: JsonPath): Site {
    const locationIn = ({ source, line }: Pick<Entry, "source" | "line">): FindingLocation => ({
      file: source,
      path: [line, entry.kind, ...path],
    });
    if (entry.source.endsWith(".json")) return { at: locationIn(entry) };
    const origin = this.#origins.get(identityOf(entry));
    return {
      at: origin === undefined ? this.fallback : locationIn(origin),
      related: [relatedLogFile(entry.source, "The checkpoint that holds the action")],
    };
  }
}

/** The newest commit, or else the hint, or else whatever the log has. */
export async function fallbackLocation(log: Log): Promise<FindingLocation> {
  const { storage, root, listing } = log;
  const newest = listing.commits.at(-1);
  if (newest !== undefined) return { file: logFile(root, newest, "json"), path: [0] };
  const hint = hintFile(root);
  const checkpoint = listing.checkpoints[0] ?? listing.incompleteCheckpoints[0];
  if ((await storage.stat(hint).catch(() => undefined)) !== undefined) return { file: hint, path: [0] };
  return {
    file: checkpoint === undefined ? logFile(root, 0, "json") : checkpointLocation(log, checkpoint),
    path: [],
  };
}
