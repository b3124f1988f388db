import { type Json, asInt, asObject, asObjects, asString, parseJson, required } from "../../../base/json";
import { problemOf } from "../../../base/errors";
import { quoted } from "../../../model/finding";
import type { Manifest } from "../../manifests/model";
import { fieldsFromJson } from "../../metadata/types";
import { REWRITE_MANIFESTS, escaped, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

/** Each throws unless the JSON is what its key should hold. */
const READERS: Readonly<Record<string, (json: Json) => void>> = {
  schema: (json) => void fieldsFromJson(asObject(json, "the schema")),
  "partition-spec"(json) {
    for (const field of asObjects(json, "the list of partition fields")) {
      required(field, "name", asString);
      required(field, "transform", asString);
      if (field["source-ids"] === undefined) required(field, "source-id", asInt);
    }
  },
};

export const manifestHeaderInvalid: IcebergTableRule = {
  code: "manifest-header-invalid",
  severity: "warning",
  depth: "files",
  explanation:
    "A manifest's header holds the table's `schema` and its `partition-spec` as Iceberg JSON. Its " +
    "`partition-spec-id` and `content` must agree with the manifest list. Most engines go by the list, but " +
    "those that read the header fail or misread the partitions. `schema-id` may be absent, as Java leaves it out.",

  *check(visit) {
    if (visit.kind !== "manifest") return;
    const problem = headerProblem(visit.avro.metadata, visit.manifest);
    if (problem === undefined) return;
    yield {
      ...locatedAt(visit.site),
      sharedCause: problem,
      message: `The header of the ${fileText(visit.site)} ${problem}. Engines that read the header fail or misread its entries. ${REWRITE_MANIFESTS}.`,
    };
  },
};

function headerProblem(
  header: ReadonlyMap<string, string>,
  { specId, content }: Manifest,
): string | undefined {
  for (const [key, read] of Object.entries(READERS)) {
    const text = header.get(key);
    if (text === undefined) return `has no "${key}"`;
    try {
      read(parseJson(text));
    } catch (error) {
      return `has a "${key}" that is not Iceberg JSON (${escaped(problemOf(error))})`;
    }
  }
  for (const [key, listed] of Object.entries({ "partition-spec-id": String(specId), content })) {
    const text = header.get(key) ?? listed;
    if (text !== listed) return `gives "${key}" as ${quoted(text)}, where the manifest list has "${listed}"`;
  }
  return undefined;
}
