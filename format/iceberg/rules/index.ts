import { type Finding, runRules } from "../../model/finding";
import type { RuleFix } from "../../common/lint/apply-fixes";
import { currentIdUnresolved } from "./structure/current-id-unresolved";
import { defaultValueInvalid } from "./schema/default-value-invalid";
import { type IcebergDocument, type IcebergRule, readDocument } from "./document/document";
import { duplicateId } from "./structure/duplicate-id";
import { featureNeedsV3 } from "./schema/feature-needs-v3";
import { fieldIdInvalid } from "./schema/field-id-invalid";
import { fieldNameDuplicate } from "./schema/field-name-duplicate";
import { fieldTypeInvalid } from "./structure/field-type-invalid";
import { formatVersionInvalid, reasonToStop } from "./structure/format-version-invalid";
import { historyBloat } from "./snapshots/history-bloat";
import { idCounterLow } from "./structure/id-counter-low";
import { identifierFieldInvalid } from "./schema/identifier-field-invalid";
import { jsonInvalid } from "./structure/json-invalid";
import { logOrderInvalid } from "./snapshots/log-order-invalid";
import { partitionFieldConflict } from "./partitioning/partition-field-conflict";
import { partitionSourceDropped } from "./partitioning/partition-source-dropped";
import { partitionSourceInvalid } from "./partitioning/partition-source-invalid";
import { propertyInvalid } from "./structure/property-invalid";
import { refInvalid } from "./snapshots/ref-invalid";
import { requiredFieldMissing } from "./structure/required-field-missing";
import { rowLineageInvalid } from "./snapshots/row-lineage-invalid";
import { schemaEvolutionIllegal } from "./schema/schema-evolution-illegal";
import { snapshotIdRounded } from "./snapshots/snapshot-id-rounded";
import { snapshotSequenceInvalid } from "./snapshots/snapshot-sequence-invalid";
import { snapshotSummarySuspect } from "./snapshots/snapshot-summary-suspect";
import { sortOrderInvalid } from "./partitioning/sort-order-invalid";
import { transformUnknown } from "./partitioning/transform-unknown";
import { typeInvalid } from "./schema/type-invalid";

/** The rules that need only the metadata file, in the order of the reference. */
export const ICEBERG_RULES: readonly IcebergRule[] = [
  jsonInvalid,
  formatVersionInvalid,
  requiredFieldMissing,
  fieldTypeInvalid,
  snapshotIdRounded,
  duplicateId,
  currentIdUnresolved,
  idCounterLow,
  fieldIdInvalid,
  fieldNameDuplicate,
  typeInvalid,
  featureNeedsV3,
  defaultValueInvalid,
  identifierFieldInvalid,
  schemaEvolutionIllegal,
  partitionSourceInvalid,
  partitionSourceDropped,
  partitionFieldConflict,
  transformUnknown,
  sortOrderInvalid,
  refInvalid,
  snapshotSequenceInvalid,
  snapshotSummarySuspect,
  logOrderInvalid,
  rowLineageInvalid,
  propertyInvalid,
  historyBloat,
];

function rulesFor(document: IcebergDocument): readonly IcebergRule[] {
  return reasonToStop(document) === undefined ? ICEBERG_RULES : [jsonInvalid, formatVersionInvalid];
}

/** The findings for the text of a metadata file, however damaged, in document order. */
export function lintMetadata(text: string, name?: string, stored?: Uint8Array): Finding[] {
  const document = readDocument(text, name, stored);
  return runRules(rulesFor(document), document);
}

/** Every fix, with no cap. While the JSON is broken, only syntax fixes, because other rules may misread the text. */
export function metadataFixes(text: string, earlier?: IcebergDocument): RuleFix[] {
  const document = { ...readDocument(text), earlier };
  const isBroken = document.tree.faults.some(({ kind }) => kind !== "repeated-key");
  return (isBroken ? [jsonInvalid] : rulesFor(document)).flatMap((rule) =>
    [...rule.check(document)].flatMap(({ fix }) => (fix === undefined ? [] : [{ ...fix, rule: rule.code }])),
  );
}

const METADATA_KEY =
  /"(format-version|table-uuid|last-column-id|last-updated-ms|current-schema-id|partition-specs?|current-snapshot-id)"\s*:/g;

/** Writers that sort their keys put some before the long lists and some after. */
const SNIFFED_LENGTH = 64 * 1024;

/** Whether the text has two of the keys that mark table metadata. It is not parsed, and may be damaged. */
export function looksLikeIcebergMetadata(text: string): boolean {
  const ends = [text.slice(0, SNIFFED_LENGTH), text.slice(-SNIFFED_LENGTH)];
  const keys = ends.flatMap((part) => Array.from(part.matchAll(METADATA_KEY), ([, key]) => key));
  return new Set(keys).size >= 2;
}
