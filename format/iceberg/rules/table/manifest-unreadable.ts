import type { AvroFile } from "../../../codec/avro/container";
import { type Field, NO_FIELD_ID, allFields, fieldById, nameOf } from "../../../model/schema";
import { METRIC_IDS } from "../../manifests/decode";
import {
  REWRITE_MANIFESTS,
  type Site,
  escaped,
  fileText,
  locatedAt,
  remedyForLoss,
  warningIfPast,
} from "./walk/site";
import type { IcebergTableRule, Problem } from "./walk/visit";

type Required = Readonly<Record<number, string>>;

const PARTITION_ID = 102;
const LIST_SEQUENCE_ID = 515;

const ENTRY: Required = {
  0: "status",
  2: "data_file",
  100: "file_path",
  101: "file_format",
  102: "partition",
  103: "record_count",
  104: "file_size_in_bytes",
};
const ENTRY_V1: Required = { ...ENTRY, 1: "snapshot_id", 105: "block_size_in_bytes" };
const ENTRY_V2: Required = { ...ENTRY, 134: "content" };
const LIST_V1: Required = {
  500: "manifest_path",
  501: "manifest_length",
  502: "partition_spec_id",
  503: "added_snapshot_id",
};
const LIST_V2: Required = {
  ...LIST_V1,
  504: "added_files_count",
  505: "existing_files_count",
  506: "deleted_files_count",
  512: "added_rows_count",
  513: "existing_rows_count",
  514: "deleted_rows_count",
  515: "sequence_number",
  516: "min_sequence_number",
  517: "content",
};

export const manifestUnreadable: IcebergTableRule = {
  code: "manifest-unreadable",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "A manifest or manifest list must decode to its end, and have every field that the format version it was " +
    "written in requires. Engines find fields by id, so its Avro schema needs field ids, element ids, and the " +
    "`map` logical type on maps with integer keys. A list that leads to fewer files than both the snapshot's " +
    "summary and its parent account for has been cut short. A root record not named `manifest_entry` or " +
    "`manifest_file` is a warning, as is damage that only an older snapshot meets.",

  *check(visit) {
    if (visit.kind === "header") {
      const { site, avro } = visit;
      const problem = schemaProblem(site, avro);
      const expected = site.role === "manifest" ? "manifest_entry" : "manifest_file";
      if (problem !== undefined) yield unreadable(site, problem);
      else if (avro.recordName !== expected) {
        yield {
          ...locatedAt(site),
          severity: "warning",
          sharedCause: expected,
          message: `The root record of the ${fileText(site)} is named ${escaped(avro.recordName ?? "nothing")}, not ${expected}. Some engines match it by name, and fail. ${REWRITE_MANIFESTS}.`,
        };
      }
    } else if (visit.kind === "list" && !isV1(visit.site, visit.avro)) {
      const counts = visit.manifests.flatMap(({ files, rows }) => [
        ...Object.values(files),
        ...Object.values(rows),
      ]);
      if (counts.includes(undefined)) yield unreadable(visit.site, "a count is null, which only v1 allows");
    } else if (visit.kind === "damaged" && visit.site.role.startsWith("manifest")) {
      // A fault with an `aspect` has its own rule, but that rule checks only heads.
      if (visit.aspect === undefined || visit.site.owner.kind === "past")
        yield unreadable(visit.site, visit.problem);
    }
  },
};

function unreadable(site: Site, problem: string): Problem {
  // Without a list, nothing says which of a snapshot's manifests is short.
  const isInline = site.location === site.owner.source.metadataFile;
  const subject = isInline ? `A manifest of ${site.owner.text}` : `The ${fileText(site)}`;
  return {
    ...locatedAt(site),
    ...warningIfPast(site),
    message: `${subject} is damaged: ${escaped(problem)}. Reading ${site.owner.text} fails or misses rows. ${remedyForLoss(site)}`,
  };
}

function isV1({ role }: Site, { metadata, fields }: AvroFile): boolean {
  const version = metadata.get("format-version");
  if (version !== undefined) return version === "1";
  return fieldById(fields, role === "manifest" ? 134 : LIST_SEQUENCE_ID) === undefined;
}

function schemaProblem(site: Site, avro: AvroFile): string | undefined {
  const isOld = isV1(site, avro);
  // v1 partition tuples go by position.
  const isExempt = (ancestors: readonly Field[]): boolean =>
    isOld && ancestors.some(({ id }) => id === PARTITION_ID);
  for (const placed of allFields(avro.fields)) {
    const { field, ancestors } = placed;
    if (METRIC_IDS.has(field.id) && field.type.kind !== "map")
      return `${nameOf(placed)} lacks the logical type map`;
    if (field.id === NO_FIELD_ID && !isExempt(ancestors))
      return `${nameOf(placed)} has no id in its Avro schema`;
  }
  const [v1, v2] = site.role === "manifest" ? [ENTRY_V1, ENTRY_V2] : [LIST_V1, LIST_V2];
  const absent = Object.entries(isOld ? v1 : v2).find(
    ([id]) => fieldById(avro.fields, Number(id)) === undefined,
  );
  return absent && `it lacks the required field ${absent[1]}`;
}
