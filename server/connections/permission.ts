// Whether a connection allows writes. Each format checks the table's own restrictions.
import type { Refusal } from "../../format/base/errors";
import type { ChangeKind } from "../../format/model/operation-traits";
import type { Table } from "../../format/model/table";
import type { FormatName } from "../../format/model/version";
import { remoteScheme } from "../../format/storage/location";
import { storeAt } from "../../format/storage/registry/stores";
import type { Engine } from "../protocol";
import { type Definition, factsOf } from "./definition";
import type { Route } from "./routes";

const storeName = (location: string): string => storeAt(location)?.displayName ?? "remote storage";

/** `root` is the table's folder, for a change to one that exists. */
export function isWritable(definition: Definition, root?: string): boolean {
  const { isLocal = false, warehouse = "" } = factsOf(definition);
  return definition.settings.writable ?? (isLocal && remoteScheme(root ?? warehouse) === undefined);
}

/** A refusal that no setting lifts, so that not even a preview is made. */
export function permanentRefusal(
  { location, entry, refusal }: Route,
  format: FormatName,
): Refusal | undefined {
  if (entry !== undefined || format !== "iceberg" || remoteScheme(location) === undefined) return refusal;
  return {
    message: `${location} is an Iceberg folder on ${storeName(location)}, where only a catalog can tell which version is current.`,
    remedy: "To change it, add a connection to its catalog. A new table there can be made USING delta.",
  };
}

/** A refusal that the connection's settings could lift. */
export function connectionRefusal(
  { connection, location }: Route,
  { format, root }: { format: FormatName; root?: string },
  engine: Engine = "local",
): Refusal | undefined {
  if (connection === undefined) return undefined;
  const { name, origin, settings, settingsFile } = connection;
  if (origin === "url") {
    return {
      message: `${location} lies under no connection, and so is read-only.`,
      remedy: `Add a connection to its bucket or prefix on ${storeName(location)}, and mark that writable.`,
      action: { command: "addConnection", args: { url: settings.uri } },
    };
  }
  const howTo = (setting: string): string =>
    settingsFile === undefined
      ? `add "${name}": {"type": "pyiceberg", "${setting}": true} to the connections of lakescope.json`
      : `set "${setting}": true for it in ${settingsFile}`;
  if (!isWritable(connection, root)) {
    const message = `The connection ${name} is read-only.`;
    if (origin === "found")
      return { message, remedy: "Add it as a connection of your own, and mark that writable." };
    const remedy = `Mark it writable in the editor, or ${howTo("writable")}.`;
    return { message, remedy, unlock: { connection: name, setting: "writable" } };
  }
  // Spark commits by its own settings.
  if (format !== "delta" || engine === "spark" || settings.conditionalPuts === true) return undefined;
  const store = storeAt(root ?? location);
  if (store?.needsConditionalPuts !== true) return undefined;
  return {
    message:
      `Lakescope commits to Delta on ${store.displayName} by conditional puts. A writer that does not, such as Spark with its ` +
      "default or DynamoDB log store, could overwrite a commit made here.",
    remedy: `If every writer of these tables uses conditional puts, confirm that in the editor, or ${howTo("conditionalPuts")}.`,
    unlock: { connection: name, setting: "conditionalPuts" },
  };
}

/** For menus. Spark can still make a change that only Lakescope cannot, unless the connection refuses it. */
export function refusalOn(
  route: Route,
  table: Table,
  kind: ChangeKind,
  hasSpark: boolean,
): Refusal | undefined {
  const own = permanentRefusal(route, table.format) ?? table.refusal(kind);
  if (own?.isLimit === true && hasSpark) return connectionRefusal(route, table, "spark") ?? own;
  return own ?? connectionRefusal(route, table);
}
