// Every message between the editor and the server, declared once. The client imports nothing else of ours.
// 64-bit values cross as decimal strings, because JSON numbers would round them.
export * from "./protocol/browsing";
export * from "./protocol/changes";
export * from "./protocol/connections";
export * from "./protocol/files";
export * from "./protocol/findings";
export * from "./protocol/plain-text";
export * from "./protocol/questions";
export * from "./protocol/request";
export * from "./protocol/sql";
export * from "./protocol/workspace";

export type { ConnectionSettings, SecretName, Secrets } from "./tables/connections/schema";
export type * from "../format/analysis/changes/shapes";
export type { Compatibility, EngineVerdicts, Verdict } from "../format/analysis/engines/engines";
export type * from "../format/analysis/explain/shapes";
export type * from "../format/analysis/health";
export type * from "../format/analysis/ledger";
export type * from "../format/analysis/what-if/shapes";
export type * from "../format/cleanup/inventory";
export type { ErrorCode, Refusal } from "../format/errors";
export type { SectionHeading, SectionName } from "../format/files/data-file";
export type { CommitDetails, FileChange, VersionRange } from "../format/history";
export type * from "../format/operation";
export type * from "../format/outline";
export type { Outcome, Preview, Progress, ResultColumn, ResultSet } from "../format/plan";
export type {
  ChangeKind,
  ColumnChoices,
  FormatName,
  TableChoices,
  TableRef,
  TableVersion,
} from "../format/table";
export type { Cell } from "../format/value";
