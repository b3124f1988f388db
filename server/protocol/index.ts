// Every message between the editor and the server, declared once. The client imports nothing else of ours.
// 64-bit values cross as decimal strings, because JSON numbers would round them.
export * from "./analysis";
export * from "./browsing";
export * from "./changes";
export * from "./connections";
export * from "./files";
export * from "./findings";
export * from "./plain-text";
export * from "./remedies";
export * from "./request";
export * from "./sql";
export * from "./workspace";

export type { ConnectionSettings, Secrets } from "../../format/storage/connection/connection";
export type { ConnectionQuestion, QuestionList, Topic } from "../../format/storage/connection/questions";
export type * from "../../format/common/diff/types";
export type { Compatibility, Verdict } from "../../format/features/engines/engines";
export type * from "../../format/features/explain/types";
export type * from "../../format/features/health/health";
export type * from "../../format/features/health/storage-usage";
export type * from "../../format/features/profile/types";
export type * from "../../format/features/what-if/types";
export type * from "../../format/model/inventory";
export type { ErrorCode, Refusal } from "../../format/base/errors";
export type { SectionHeading, SectionName } from "../../format/features/files/data-file";
export type * from "../../format/model/operation";
export type * from "../../format/model/outline";
export type { Outcome } from "../../format/model/plan";
export type * from "../../format/model/preview";
export type { ResultColumn, ResultSet } from "../../format/model/result";
export { CHANGE_KINDS, type ChangeKind } from "../../format/model/operation-traits";
export type * from "../../format/model/table-choices";
export type { FormatName, TableRef, VersionRange } from "../../format/model/version";
export { fileQuery } from "../../format/sql/portable";
export { quoteIfNeeded } from "../../format/sql/tokens";
export type { Dialect, Progress } from "../../format/model/work";
export type { Cell } from "../../format/model/value";
export type { ProposalText } from "../../format/model/layout-proposal";
