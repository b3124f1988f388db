// The newest version, as the rules about its files and its definition see it.
import { parseJsonTree } from "../../../codec/json/tree";
import { groupBy } from "../../../base/collections";
import { countText } from "../../../base/display";
import { type TableError, asTableError, decoding } from "../../../base/errors";
import { type TableMetadata, metadataFrom } from "../../log/actions";
import type { Protocol } from "../../log/protocol";
import { type SchemaParts, partsOf } from "../document/schema";
import { configurationOf, protocolOf } from "./definition";
import type { ReplayedLog } from "./replay";
import type { Entry, FileEntry, LogState } from "./state";

export const REPAIR = 'run "Repair Table"';

export interface CurrentTable extends ReplayedLog {
  readonly state: LogState;
  readonly protocol: Protocol;
  readonly protocolEntry: Entry;
  readonly metadataEntry: Entry;
  readonly configuration: ReadonlyMap<string, string>;
  /** Undefined when the schema is not JSON. */
  readonly schema: SchemaParts | undefined;
  /** Undefined when a reader would not accept it, for the reason in `metadataFault`. */
  readonly metadata?: TableMetadata;
  readonly metadataFault?: TableError;
  /** The live files, one for each location. */
  readonly files: readonly FileEntry[];
  /** The entries of each location that is live more than once. */
  readonly duplicates: ReadonlyMap<string, readonly FileEntry[]>;
}

function schemaOf({ body }: Entry): SchemaParts | undefined {
  const { root, faults } = parseJsonTree(typeof body.schemaString === "string" ? body.schemaString : "");
  const parts = faults.every(({ kind }) => kind === "repeated-key") ? partsOf(root) : undefined;
  return parts?.structs.length === 0 ? undefined : parts;
}

function readMetadata(
  { source, body }: Entry,
  protocol: Protocol,
): Pick<CurrentTable, "metadata" | "metadataFault"> {
  try {
    return { metadata: decoding(source, () => metadataFrom(body, protocol)) };
  } catch (error) {
    return { metadataFault: asTableError(error) };
  }
}

/** Undefined when the log gives no state, no protocol or no metadata. */
export function currentTable(history: ReplayedLog): CurrentTable | undefined {
  const { state } = history;
  if (state === undefined) return undefined;
  const { protocol: protocolEntry, metaData: metadataEntry } = state.summary;
  const protocol = protocolOf(protocolEntry?.body);
  if (protocolEntry === undefined || metadataEntry === undefined || protocol === undefined) return undefined;
  const byLocation = [...groupBy(state.files.values(), ({ file }) => file.location)];
  return {
    ...history,
    state,
    protocol,
    protocolEntry,
    metadataEntry,
    configuration: configurationOf(metadataEntry),
    schema: schemaOf(metadataEntry),
    ...readMetadata(metadataEntry, protocol),
    files: byLocation.flatMap(([, entries]) => entries.slice(-1)),
    duplicates: new Map(byLocation.filter(([, entries]) => entries.length > 1)),
  };
}

/** For a fault that many files share, which is reported on the first. Empty, or a sentence after a space. */
export function othersText({ length }: readonly unknown[]): string {
  return length > 1 ? ` The same goes for ${countText(length - 1, "other file")}.` : "";
}
