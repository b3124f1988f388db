// Some statements name a folder to write in besides their table: a catalog table's LOCATION, or a staging location.
import { invalid, throwIfRefused } from "../../format/base/errors";
import type { Operation } from "../../format/model/operation";
import { isRelative, normalizeLocation, remoteScheme } from "../../format/storage/location";
import { factsOf } from "../connections/definition";
import { connectionRefusal } from "../connections/permission";
import type { Route } from "../connections/routes";
import type { TableOpener } from "./opener";

function placeOf({ entry }: Route, operation: Operation): string | undefined {
  if (operation.kind === "rewrite-table-path") return operation.stagingLocation;
  return operation.kind === "create-table" && entry !== undefined ? operation.location : undefined;
}

/** The table's own connection lends its credentials to the write, but cannot lift another's read-only setting. */
export async function ensurePlaceAllowed(
  opener: TableOpener,
  route: Route,
  operation: Operation,
): Promise<void> {
  const place = placeOf(route, operation);
  const { connection } = route;
  if (place === undefined || connection === undefined) return;
  if (isRelative(place) && !factsOf(connection).isLocal)
    throw invalid(
      `${place} is a relative path, which would be on this machine, and ${connection.name} is not.`,
      "Give the location in full.",
    );
  if (remoteScheme(place) === undefined) return;
  const there = await opener.route(normalizeLocation(place));
  if (there.connection?.origin !== "url") throwIfRefused(connectionRefusal(there, { format: "iceberg" }));
}
