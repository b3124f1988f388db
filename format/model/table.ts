import type { Refusal } from "../base/errors";
import type { Storage } from "../storage/storage";
import type { DefinitionParts } from "./definition-parts";
import type { FeatureUse } from "./feature-use";
import type { HealthMetrics } from "./health-metrics";
import type { History } from "./history";
import type { Inventory } from "./inventory";
import type { LayoutProposal, ProposedLayout } from "./layout-proposal";
import type { VersionSelector } from "./operation";
import type { ChangeKind, FormatChange } from "./operation-traits";
import type { DocumentRef, OutlineNode, Page, PageRequest, TableDocument } from "./outline";
import type { Plan } from "./plan";
import type { PruningReport } from "./pruning-report";
import type { ResolvedField } from "./schema";
import type { TableStatistics } from "./statistics";
import type { TableChoices } from "./table-choices";
import type { FormatName, TableRef, TableVersion } from "./version";
import type { QueryTable, SqlSettings, Work } from "./work";

/** A table as it stood when it was opened. It never changes: open it again to see later commits. */
export interface Table extends QueryTable {
  readonly format: FormatName;
  /** Its UUID, which a rename keeps, and so does a copy. An Iceberg v1 table may have none. */
  readonly id?: string;
  /** The table's folder. */
  readonly root: string;
  readonly storage: Storage;
  /** Differs whenever anything about the table differs. */
  readonly revision: string;
  /** A short label, such as `Iceberg v2`. */
  readonly description: string;
  /** Exact values as `[name, value]`: identity, location, how the current version was chosen. */
  readonly facts: readonly (readonly [string, string])[];

  /** The table as it stands now, which is this same object if it has not changed. */
  reopen(): Promise<Table>;
  /** The same table, for a session in this zone. Absent if nothing that the format stores depends on one. */
  readonly inTimeZone?: (zone: string) => Table;

  /** Newest first. */
  versions(page: PageRequest, signal: AbortSignal): Promise<Page<TableVersion>>;
  refs(): readonly TableRef[];
  history(): Promise<History>;

  /** The children of the node that `path` addresses. The empty path is the table itself. */
  outline(path: readonly string[], page: PageRequest, signal: AbortSignal): Promise<Page<OutlineNode>>;
  document(ref: DocumentRef, signal: AbortSignal): Promise<TableDocument>;

  /** Every file under the table's folder, and why it is there. Throws if any part of the metadata cannot be read. */
  inventory(work: Work): Promise<Inventory>;
  /** The input of the health checks. It reads only metadata, and lists no data folder. */
  healthMetrics(work: Work): Promise<HealthMetrics>;
  /** A version's data files, and how a filter prunes each. It reads only metadata. */
  pruningReport(at: VersionSelector | undefined, work: Work): Promise<PruningReport>;
  /** What a version's metadata says of its columns. It opens no data file. */
  statistics(at: VersionSelector | undefined, work: Work): Promise<TableStatistics>;
  /** How a full rewrite would lay out its rows. Throws, with the reason, for a layout that it cannot have. */
  proposedLayout(proposal: LayoutProposal): Promise<ProposedLayout>;
  /** The features that an engine must support to read the table or write to it. */
  features(work: Work): Promise<readonly FeatureUse[]>;

  /** Its definition, for a preview to compare with that of `view`. A column has the same key in both. */
  definitionParts(view: Table): Promise<DefinitionParts>;

  /** Why no change of this kind can be made, or undefined if one can. It decides which commands menus show. */
  refusal(kind: ChangeKind): Refusal | undefined;
  choices(): TableChoices;
  /** An id that is the same in every version that has the column, whatever its name there. */
  columnId(column: ResolvedField): string;
  /** Throws, with the reason, for an illegal change. */
  plan(change: FormatChange, work: Work): Promise<Plan>;
}

export function inSessionZone(table: Table, { timeZone }: SqlSettings = {}): Table {
  return timeZone === undefined ? table : (table.inTimeZone?.(timeZone) ?? table);
}
