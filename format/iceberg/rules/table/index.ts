import { boundsExcludeData } from "./bounds-exclude-data";
import { danglingDelete } from "./dangling-delete";
import { dataFileMismatch } from "./data-file-mismatch";
import { deleteFileInvalid } from "./delete-file-invalid";
import { deletePathMismatch } from "./delete-path-mismatch";
import { deleteScopeMismatch } from "./delete-scope-mismatch";
import { deletionVectorCorrupt } from "./deletion-vector-corrupt";
import { deletionVectorDuplicate } from "./deletion-vector-duplicate";
import { duplicateLiveFile } from "./duplicate-live-file";
import { entrySequenceInvalid } from "./entry-sequence-invalid";
import { fileMissing } from "./file-missing";
import { fileSizeMismatch } from "./file-size-mismatch";
import { locationHazard } from "./location-hazard";
import { manifestCountMismatch } from "./manifest-count-mismatch";
import { manifestHeaderInvalid } from "./manifest-header-invalid";
import { manifestUnreadable } from "./manifest-unreadable";
import { metadataPointerSuspect } from "./metadata-pointer-suspect";
import { metricsInvalid } from "./metrics-invalid";
import { partitionSummaryWrong } from "./partition-summary-wrong";
import { partitionTupleInvalid } from "./partition-tuple-invalid";
import { partitionValueWrong } from "./partition-value-wrong";
import { summaryTotalsMismatch } from "./summary-totals-mismatch";
import type { IcebergTableRule } from "./walk/visit";

/** Causes come before their effects: of two rules that could report one file, the earlier does. */
export const ICEBERG_TABLE_RULES: readonly IcebergTableRule[] = [
  fileMissing,
  manifestUnreadable,
  fileSizeMismatch,
  partitionTupleInvalid,
  manifestCountMismatch,
  entrySequenceInvalid,
  partitionSummaryWrong,
  manifestHeaderInvalid,
  duplicateLiveFile,
  deleteFileInvalid,
  metricsInvalid,
  deletionVectorDuplicate,
  deleteScopeMismatch,
  deletePathMismatch,
  deletionVectorCorrupt,
  dataFileMismatch,
  partitionValueWrong,
  boundsExcludeData,
  danglingDelete,
  summaryTotalsMismatch,
  locationHazard,
  metadataPointerSuspect,
];
