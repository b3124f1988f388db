// All that the rest of the product may ask of DuckDB. The engine moves rows: it never chooses files or commits.
// Importing a value from here loads DuckDB, so code that browsing runs uses `import()`.

// A private database for one request.
export { type Session, type StreamedResult, openSession, planInSession, withSignal } from "./session/session";
export { loadRows } from "./session/values";
export { jsonBatches, readResult } from "./session/cells";
export { QuerySyntaxError, parseQuery, parseWithoutSession } from "./session/syntax";
export { tableType } from "./session/table-types";

// A scan's files as a relation.
export { deletedPositionQueries, keyColumn, readLiveRows } from "./read/relation";
export { readPositionDeletes } from "./read/position-deletes";
export { openStandaloneParquet } from "./read/parquet-input";
export { findLegacyCalendarColumn } from "./read/legacy-values";
export { ensureNoVariantNulls } from "./read/variants";

// Queries, filters and pages of rows.
export { prepareQuery, runQuery } from "./query/query";
export {
  type Filter,
  checkedExpression,
  ensureBoolean,
  filePredicate,
  matchingRows,
  prepareFilter,
} from "./query/filter";
export { viewAsked } from "./query/temporary-views";
export { countRows, readPage } from "./query/paging";
export { ensureMeansAsStored, translateStored } from "./query/stored-expressions";
export { predicateOf } from "./query/pushdown";
export { countParquetRows, readParquetPage, searchLines } from "./query/single-file";
export { cellText } from "./import/cell-values";
export { needsApostrophe } from "./import/formulas";

// New files.
export { type WrittenFile, copyRows, writePartition, writePositionDeletes } from "./write/write";
export { type StagedPartition, stageRows } from "./write/staging";
export { rewriteGroups, writeInOrder } from "./write/rewrite";
export { orderableColumn, zOrderOf } from "./write/z-order";

// Which rows a statement inserts, changes and removes.
export { fitRows, fitSource, readSource } from "./dml/fitting";
export { bindNewRows, bindRowStatement } from "./dml/bind-only";
export { sourceColumns } from "./dml/source-columns";
export { ensureRowsMatch, replacedCondition } from "./dml/overwrite";
export {
  type NewRows,
  type RowChanges,
  type RowCounts,
  type RowChangeTarget,
  type TouchedFile,
  deletionVectorsFor,
  findRowChanges,
} from "./dml/row-changes";
export {
  type Paged,
  type PagedChanges,
  concatenated,
  deletedRows,
  mapped,
  queriedRows,
  rowsOfChanges,
  rowsOfFiles,
  rowsOfPairs,
  rowsReplacedByKey,
  stagedRows,
} from "./dml/row-pages";
export { countLiveRows, deleteEveryRow } from "./dml/whole-files";
export { type RowCommand, type RowStatement, statementKindOf } from "./dml/row-clauses";
export {
  type PairCounts,
  changedRows,
  countPairs,
  keyIdentity,
  netRows,
  pairedRows,
  rowIdentity,
} from "./read/row-diff";
export { pairedByRowId } from "./read/row-ids";
export { findUniqueColumn } from "./read/unique-column";
export { boundingPredicate, findUndoChanges } from "./dml/row-undo";

// What files really hold, for the rules.
export { type ValueRanges, measureLiveRanges } from "./measure/live-ranges";
export {
  type PositionDeleteSummary,
  type MeasuredColumn,
  measureFiles,
  summarizePositionDeletes,
} from "./measure/file-metrics";

// What a version's columns hold, for the profile.
export type { LeafMeasures } from "./measure/leaf-queries";
export { measureLeaves } from "./measure/leaves";

// What a rewrite would write, from a sample.
export { type SampleCandidate, SAMPLE_LIMITS, type SampleLimits, takeSample } from "./estimate/sample";
export { type ArrangedSample, arrangeSample } from "./estimate/arrange";
export { type EstimatedFile, estimateFiles } from "./estimate/files";
export { type ChangePart, type Meaning, meaningOf } from "./query/meanings";
