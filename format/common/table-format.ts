// What the rest of the product needs from Iceberg and from Delta.
import type { JsonObject } from "../base/json";
import type { Session } from "../engine";
import type { Severity } from "../model/finding";
import type { OperationOf } from "../model/operation";
import type { Plan } from "../model/plan";
import type { SourceRows } from "../model/scan";
import type { Table } from "../model/table";
import type { Work } from "../model/work";
import type { Storage } from "../storage/storage";
import type { RuleFix } from "./lint/apply-fixes";
import type { FolderMarker } from "./table-folder";

export interface TableFormat extends FolderMarker {
  /** Whether the current version depends on a file in the marker folder. It parses none, as they may be damaged. */
  isCurrentFile(storage: Storage, root: string, file: string): Promise<boolean>;
  /** Returns `previous` itself when the table has not changed since it was opened. */
  open(storage: Storage, location: string, previous?: Table): Promise<Table>;
  /** A table in memory, with a plan's `definitionAfter` and the rows of `before`. No plan for it may be applied. */
  withDefinition(storage: Storage, location: string, definition: JsonObject, before?: Table): Table;
  planCreate(
    storage: Storage,
    location: string,
    operation: OperationOf<"create-table">,
    work: Work,
  ): Promise<Plan>;
  /** Creates the table with its first rows, in one commit. Without columns, `operation` takes those of the rows. */
  planCreateFilled(
    storage: Storage,
    location: string,
    operation: OperationOf<"create-table">,
    session: Session,
    rows: SourceRows,
  ): Promise<Plan>;
  /** The table may be too damaged to open. */
  planRepair(storage: Storage, root: string, operation: OperationOf<"repair">, work: Work): Promise<Plan>;
  /** The fixes that a repair would make to a stored file that the current version depends on. */
  fixesIn(storage: Storage, root: string, file: string, work: Work): Promise<readonly RuleFix[]>;
  /** Whether a repair can commit a document rule's fix, which needs a format that rewrites its document whole. */
  readonly appliesFixes: boolean;
  /** By rule, the severity of those of its findings that a repair can fix. */
  readonly repairedRules: Readonly<Record<string, Severity>>;
}
