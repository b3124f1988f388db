// Finds Spark's name for a table, and checks that the name leads to the same table there.
import { createHash } from "node:crypto";
import { TableError, invalid, notFound, unsupported } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import { isElsewhere } from "../../iceberg/folder/damage";
import type { ResultSet } from "../../model/result";
import type { FormatName } from "../../model/version";
import type { QueryTable } from "../../model/work";
import { localStorage } from "../../storage/local/local";
import { fileName, normalizeLocation, parentLocation, qualifiedLocation } from "../../storage/location";
import { SparkError } from "../connect/failures";
import type { SparkSession } from "../connect/session";
import type { SparkTable } from "../connect/endpoint";
import { sparkPath } from "../print/text";

/** What Lakescope knows of a table. */
export interface Identity {
  readonly format: FormatName;
  readonly id: string;
  /** As its metadata records it. */
  readonly location: string;
  /** Where it was found. */
  readonly folder: string;
  readonly versionId?: string;
  readonly sizeBytes?: number;
  /** Whether a Hadoop catalog would find it. */
  readonly isSelfContained: boolean;
}

export interface Route {
  readonly identity: Identity;
  /** Part by part, starting with the catalog, or with `delta`. */
  readonly name: readonly string[];
  /** What a session needs for that name to work. */
  readonly settings: Readonly<Record<string, string>>;
}

const EXTENSIONS = {
  iceberg: ["Iceberg", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"],
  delta: ["Delta Lake", "io.delta.sql.DeltaSparkSessionExtension"],
} as const;

const NO_TABLE = /TABLE_OR_VIEW_NOT_FOUND|PATH_(NOT_FOUND|DOES_NOT_EXIST)|DELTA_MISSING_DELTA_TABLE/;

export async function identityOf(table: QueryTable, signal: AbortSignal): Promise<Identity> {
  if (table.format === "parquet") throw new Error("Plain files have no identity");
  const { fields, rows } = await table.inspect("detail", signal);
  const fact = (name: string): string | undefined => {
    const value = "kind" in rows ? undefined : rows[0]?.[fields.findIndex((field) => field.name === name)];
    return typeof value === "string" || typeof value === "bigint" ? String(value) : undefined;
  };
  const size = fact("sizeInBytes");
  return {
    format: table.format,
    id: fact("id") ?? "",
    location: normalizeLocation(fact("location") ?? ""),
    folder: parentLocation(table.commitFolder),
    versionId: (await table.stateAt(undefined, signal)).versionId,
    sizeBytes: size === undefined ? undefined : Number(size),
    isSelfContained: /^v\d+\./.test(fileName(fact("metadataFile") ?? "")),
  };
}

/** Hadoop knows S3 as s3a, and would look for a bare path in the cluster's own file system. */
export function hadoopLocation(location: string): string {
  return qualifiedLocation(location).replace(/^s3:/, "s3a:");
}

function catalogRoute(identity: Identity, catalog: string, name: readonly string[]): Route {
  return { identity, name: [catalog, ...name], settings: {} };
}

/** For Iceberg, the session gets a Hadoop catalog of its own over the folder's parent. */
function folderRoute(identity: Identity): Route {
  const { format, folder, location, isSelfContained } = identity;
  if (format === "delta") return { identity, name: ["delta", hadoopLocation(folder)], settings: {} };
  if (!isSelfContained) {
    throw unsupported(
      `${folder} belongs to a catalog, and Spark can reach it only through that.`,
      "Connect its catalog, and open the table there.",
    );
  }
  // Under any other spelling than the recorded one, Spark would take the current metadata file for an orphan.
  const warehouse = hadoopLocation(parentLocation(location));
  const catalog = `folder_${createHash("sha256").update(warehouse).digest("hex").slice(0, 8)}`;
  const key = `spark.sql.catalog.${catalog}`;
  return {
    identity,
    name: [catalog, fileName(location)],
    settings: {
      [key]: "org.apache.iceberg.spark.SparkCatalog",
      [`${key}.type`]: "hadoop",
      [`${key}.warehouse`]: warehouse,
    },
  };
}

/** Refuses one metadata file, as Spark would read the latest version, and a moved copy, as it would read the original. */
async function ensureInPlace(table: QueryTable, { format, folder, location }: Identity): Promise<void> {
  if (format === "delta") return;
  if (parentLocation(table.location) === table.commitFolder)
    throw unsupported(
      `${table.location} is one version of a table, and Spark reads only whole tables.`,
      "Open its folder.",
    );
  if (location !== folder && (await isElsewhere(localStorage, location, folder))) {
    throw unsupported(
      `${folder} was moved or copied from ${location}, where Spark would look for its files.`,
      "Read it here, or make it a table of its own with CALL system.adopt_copy('t').",
      inEditor("adoptCopy", "Read it here, or make it a table of its own."),
    );
  }
}

export async function routeTo(session: SparkSession, { table, name }: SparkTable): Promise<Route> {
  const { signal } = session.client.work;
  const identity = await identityOf(table, signal);
  if (name !== undefined && table.format === "iceberg") return catalogRoute(identity, session.catalog, name);
  await ensureInPlace(table, identity);
  return folderRoute(identity);
}

function cellText({ columns, rows }: ResultSet, column: string): string {
  const cell = rows[0]?.[columns.findIndex(({ name }) => name === column)];
  return typeof cell === "string" ? cell : "";
}

function anotherTable({ name, identity }: Route, difference: string): TableError {
  return invalid(
    `Spark's ${name.join(".")} is not the table at ${identity.location}: ${difference}.`,
    "Correct the connection's Spark URL or catalog name. Nothing was changed.",
  );
}

async function checkDelta(session: SparkSession, route: Route): Promise<void> {
  const id = cellText(await session.client.run(`DESCRIBE DETAIL ${sparkPath(route.name)}`), "id");
  if (id !== route.identity.id) throw anotherTable(route, `its id is ${id}, not ${route.identity.id}`);
}

/** Spark SQL does not show a table's UUID, so a snapshot id, which is also random, identifies the table. */
async function checkIceberg(session: SparkSession, route: Route): Promise<void> {
  const { location, versionId } = route.identity;
  const table = sparkPath(route.name);
  const { rows } = await session.client.run(`DESCRIBE TABLE EXTENDED ${table}`);
  // The columns come first, and may have any name.
  const fact = (name: string): string => {
    const cell = rows.findLast(([key]) => key === name)?.[1];
    return typeof cell === "string" ? cell : "";
  };
  if (fact("Provider") !== "iceberg") throw anotherTable(route, "it is not an Iceberg table");
  if (normalizeLocation(fact("Location")) !== location)
    throw anotherTable(route, `it is at ${fact("Location")}`);
  const current = /[[,]current-snapshot-id=(-?\d+)[,\]]/.exec(fact("Table Properties"))?.[1];
  if (versionId !== undefined && current !== versionId) {
    const known = await session.client.run(
      `SELECT 1 FROM ${table}.snapshots WHERE snapshot_id = ${versionId}L`,
    );
    if (known.rows.length === 0) throw anotherTable(route, `it has no snapshot ${versionId}`);
  }
}

/**
 * Undefined if the server lists the extension. Call it only after a failure, as a vendor's may be built in and
 * unlisted.
 */
export async function missingExtension(
  session: SparkSession,
  format: FormatName,
): Promise<TableError | undefined> {
  const [title, extension] = EXTENSIONS[format];
  if ((await session.client.setting("spark.sql.extensions"))?.includes(extension) === true) return undefined;
  return unsupported(
    `Spark at ${session.client.address.authority} does not have the ${title} extension.`,
    `Start it with ${title}'s jars, and with ${extension} in spark.sql.extensions.`,
  );
}

async function explained(session: SparkSession, route: Route, error: SparkError): Promise<TableError> {
  const { identity, name, settings } = route;
  const [catalog = ""] = name;
  const isNamed = identity.format === "iceberg" && Object.keys(settings).length === 0;
  if (isNamed && (await session.client.setting(`spark.sql.catalog.${catalog}`)) === undefined) {
    return notFound(
      `Spark at ${session.client.address.authority} has no Iceberg catalog named ${catalog}.`,
      "Give the connection the name that follows spark.sql.catalog. in Spark's settings.",
    );
  }
  // Without Delta's grammar, Spark takes DESCRIBE DETAIL to ask for a table named DETAIL.
  const lacksSupport =
    /plugin class|`DETAIL`/.test(error.message) || error.classes.includes("ParseException");
  if (lacksSupport) return (await missingExtension(session, identity.format)) ?? error;
  if (!NO_TABLE.test(error.message)) return error;
  return isNamed
    ? notFound(
        `Spark has no table ${name.join(".")}.`,
        `Check that its catalog ${catalog} is this connection's.`,
      )
    : notFound(
        `Spark finds no table at ${identity.folder}.`,
        "Use a Spark whose machines all see that folder.",
      );
}

/** Applies the route's settings to the session, and checks that its name leads to the right table. */
export async function verifyRoute(session: SparkSession, route: Route): Promise<void> {
  if (Object.keys(route.settings).length > 0) await session.client.set(route.settings);
  try {
    await (route.identity.format === "delta" ? checkDelta : checkIceberg)(session, route);
  } catch (error) {
    throw error instanceof SparkError && error.classes.length > 0
      ? await explained(session, route, error)
      : error;
  }
}

/** A checked route to a table that a statement reads. Its name may start with that of its connection. */
export async function routeToSource(
  session: SparkSession,
  table: QueryTable,
  written: readonly string[],
): Promise<Route> {
  const identity = await identityOf(table, session.client.work.signal);
  const verified = async (route: Route): Promise<Route> => verifyRoute(session, route).then(() => route);
  if (identity.format === "delta" || identity.isSelfContained) {
    await ensureInPlace(table, identity);
    return verified(folderRoute(identity));
  }
  const whole = catalogRoute(identity, session.catalog, written);
  if (written.length < 3) return verified(whole);
  return verified(catalogRoute(identity, session.catalog, written.slice(1))).catch((error: unknown) => {
    if (!(error instanceof TableError)) throw error;
    return verified(whole).catch(() => Promise.reject(error));
  });
}
