// Who may write. The formats say what a table allows, and this says what its connection does.
import type { Refusal } from "../../format/base/errors";
import type { ChangeKind } from "../../format/model/operation-traits";
import type { Table } from "../../format/model/table";
import type { FormatName } from "../../format/model/version";
import { remoteScheme } from "../../format/storage/location";
import type { Engine } from "../protocol";
import { type Definition, sqliteFile } from "./definition";
import type { Route } from "./routes";

/** `root` is the table's folder, for a change to one that exists. */
export function isWritable({ settings }: Definition, root?: string): boolean {
  const home = root ?? (settings.type === "sql" ? settings.warehouse : undefined) ?? "";
  return settings.writable ?? (sqliteFile(settings) !== undefined && remoteScheme(home) === undefined);
}

/** What no setting lifts, so that not even a preview is made. */
export function lastingRefusal({ location, entry, doubt }: Route, format: FormatName): Refusal | undefined {
  if (entry !== undefined || format !== "iceberg" || remoteScheme(location) === undefined) return doubt;
  return {
    message: `${location} is an Iceberg folder on S3, where only a catalog can tell which version is current.`,
    remedy: "To change it, add a connection to its catalog. A new table there can be made USING delta.",
  };
}

export function lockOf(
  { connection, entry, location }: Route,
  { format, root }: { format: FormatName; root?: string },
  engine: Engine = "local",
): Refusal | undefined {
  if (connection === undefined) return undefined;
  const { name, origin, settings, settingsFile } = connection;
  if (origin === "url") {
    return {
      message: `${location} lies under no connection, and so is read-only.`,
      remedy: "Add an S3 connection for its bucket or prefix, and mark that writable.",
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
  if (entry !== undefined || format !== "delta" || engine === "spark") return undefined;
  if (settings.type === "s3" && settings.conditionalPuts === true) return undefined;
  return {
    message:
      "Lakescope commits to Delta on S3 by conditional puts. A writer that does not, such as Spark with its " +
      "default or DynamoDB log store, could overwrite a commit made here.",
    remedy: `If every writer of these tables uses conditional puts, confirm that in the editor, or ${howTo("conditionalPuts")}.`,
    unlock: { connection: name, setting: "conditionalPuts" },
  };
}

/** For menus. What only Lakescope cannot write is still open to Spark, unless the connection is locked. */
export function refusalOn(
  route: Route,
  table: Table,
  kind: ChangeKind,
  hasSpark: boolean,
): Refusal | undefined {
  const own = lastingRefusal(route, table.format) ?? table.refusal(kind);
  if (own?.isLimit === true && hasSpark) return lockOf(route, table, "spark") ?? own;
  return own ?? lockOf(route, table);
}
