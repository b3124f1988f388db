// All that the rest of the product may ask of DuckDB. The engine moves rows: it never chooses files or commits.
// Importing a value from here loads DuckDB, so code that browsing runs uses `import()`.

// A private database for one request.
export { type Session, type StreamedResult, openSession, planInSession } from "./session/session";
export { loadRows } from "./session/values";
export { readResult, rowsOf } from "./session/cells";
export { QuerySyntaxError, parseQuery } from "./session/syntax";
export { tableType } from "./session/table-types";

// A scan's files as a relation.
export { deletedPositions, keyColumn, readLiveRows } from "./read/relation";
export { readPositionDeletes } from "./read/position-deletes";
export { openLooseParquet } from "./read/parquet-input";
export { shiftedColumn } from "./read/legacy-values";
export { ensureVariantsSurvive } from "./read/variants";

// Queries, filters and pages of rows.
export { namedColumns, prepareQuery, runQuery } from "./query/query";
export {
  type Filter,
  checkedExpression,
  countRows,
  ensureBoolean,
  filePredicate,
  matchingRows,
  prepareFilter,
  readPage,
} from "./query/paging";
export { predicateOf } from "./query/pushdown";
export { hasOwnOrder } from "./query/comparisons";
export { countParquetRows, readParquetPage, searchLines } from "./query/single-file";
export { cellText } from "./import/cell-values";
export { needsApostrophe } from "./import/formulas";

// New files.
export { type WrittenFile, copyRows, writePartition } from "./write/write";
export { type StagedPartition, stageRows } from "./write/staging";
export { rewriteGroups, writeInOrder } from "./write/rewrite";
export { writePositionDeletes } from "./write/position-deletes";
export { orderableColumn, zOrderOf } from "./write/z-order";

// Which rows a statement inserts, changes and removes.
export { fitRows, fitSource, readSource } from "./dml/fitting";
export { ensureWithin, replacedCondition } from "./dml/overwrite";
export {
  type NewRows,
  type RowChanges,
  type RowCounts,
  type RowSubject,
  type TouchedFile,
  findRowChanges,
  unionOf,
} from "./dml/row-changes";
export { type RowCommand, type RowStatement, statementKindOf } from "./dml/row-clauses";
export {
  type PairCounts,
  changedRows,
  countPairs,
  keyIdentity,
  pairedRows,
  rowIdentity,
} from "./dml/row-diff";
export { boundsOf, findSwaps } from "./dml/row-undo";
export { vectorsFor } from "./dml/deletion-vectors";

// What files really hold, for the rules.
export { type Ranges, measureLiveRanges } from "./measure/live-ranges";
export {
  type DeletedPositions,
  type Measure,
  measureFiles,
  readDeletedPositions,
} from "./measure/file-metrics";

// What a rewrite would write, from a sample.
export { type Candidate, SAMPLE_LIMITS, type SampleLimits, takeSample } from "./estimate/sample";
export { type Arranged, arrange } from "./estimate/arrange";
export { type EstimatedFile, estimateFiles } from "./estimate/files";
