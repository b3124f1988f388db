// CREATE TABLE … LIKE: the first metadata of a table that has another's definition, and none of its snapshots.
import { invalid } from "../../../base/errors";
import type { JsonObject } from "../../../base/json";
import { sourceMetadataOf } from "../../../common/create/source-table";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import type { Storage } from "../../../storage/storage";
import { withDerivedKeys } from "../../commit/updates";
import { NAME_MAPPING_PROPERTY } from "../../metadata/known-properties";
import { FIRST_PARTITION_FIELD_ID } from "../../metadata/metadata";
import { openedSources } from "../../metadata/opened";
import { activeFields, partitionFieldsToJson, sortFieldsToJson } from "../../metadata/partitioning";
import { isSettable } from "../schema/properties";
import { FORMAT_VERSION } from "../schema/upgrade";
import { firstDocument, inFolder, planFirstVersion } from "./create";

/** Properties that are about the source's own files or their place. With these, the two tables would share a folder. */
function isInherited(key: string): boolean {
  return isSettable(key) && key !== NAME_MAPPING_PROPERTY && !/^write\.[\w-]+\.path$|^gc\.enabled$/.test(key);
}

/** The first metadata of a table that has no query. */
export async function emptyDocument(
  location: string,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<JsonObject> {
  const source = await sourceMetadataOf(create, "iceberg", openedSources, work);
  if (source === undefined) return firstDocument(location, create);
  const { schema, spec, sortOrder, properties, formatVersion } = source.metadata;
  const given = create.properties ?? [];
  ensureNotLowered(formatVersion, given);
  const inherited = [...properties].filter(([key]) => isInherited(key));
  const withProperties = {
    ...create,
    properties: [[FORMAT_VERSION, String(formatVersion)] as const, ...inherited, ...given],
  };
  const partitionFields = activeFields(spec).map((field, at) => ({
    ...field,
    id: FIRST_PARTITION_FIELD_ID + at,
  }));
  const orderId = sortOrder.fields.length === 0 ? 0 : 1;
  return withDerivedKeys({
    ...firstDocument(location, withProperties, schema.fields),
    schemas: [{ ...schema.native, "schema-id": 0 }],
    "partition-specs": [{ "spec-id": 0, fields: partitionFieldsToJson(partitionFields) }],
    "default-sort-order-id": orderId,
    "sort-orders": [{ "order-id": orderId, fields: sortFieldsToJson(sortOrder.fields) }],
  });
}

/** The source's columns may need its version. */
function ensureNotLowered(formatVersion: number, given: readonly (readonly [string, string])[]): void {
  if (formatVersion < 3 || (new Map(given).get(FORMAT_VERSION) ?? "3") === "3") return;
  throw invalid(
    "The source is Iceberg v3, whose types and defaults an earlier version may lack.",
    `Leave out ${FORMAT_VERSION}, or list the columns in place of LIKE.`,
  );
}

export async function planCreate(
  storage: Storage,
  location: string,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<Plan> {
  return planFirstVersion(await emptyDocument(location, create, work), inFolder(storage, location));
}
