// The types of commands. Their names, arguments and results are public: docs/editor.md lists them.
import type {
  ChangeKind,
  ColumnChoices,
  Engine,
  Operation,
  OutlineTarget,
  TableChoices,
  TableSummary,
} from "../../server/protocol";
import type { ConnectionList } from "../tables/connection-list";
import type { Server } from "../base/server";
import type { TablePreferences } from "../tables/preferences";
import type { TableList } from "../tables/list";
import type { Documents } from "../views/documents";
import type { HealthView } from "../views/health";
import type { Previews } from "../views/previews";
import type { QuestionTabs } from "../views/question-tabs";
import type { ResultTabs } from "../views/result-tabs";
import type { TableTabs } from "../views/table-tabs";
import type { TableTree } from "../views/tree";

export interface Services {
  readonly server: Server;
  readonly tables: TableList;
  readonly connections: ConnectionList;
  readonly preferences: TablePreferences;
  readonly tree: TableTree;
  readonly health: HealthView;
  readonly documents: Documents;
  readonly tabs: TableTabs;
  readonly questions: QuestionTabs;
  readonly results: ResultTabs;
  readonly previews: Previews;
}

/** A command asks for whatever its arguments leave out. */
export type Command<Args> = (services: Services, args: Args) => Promise<{ readonly kind: string }>;

export interface TableArguments {
  /** A name from the Tables view, `connection.namespace.table`, an absolute path or an `s3://` URL. */
  readonly table?: string;
}

export interface NamespaceArguments {
  /** A connection's name, and after it any levels of a namespace: `prod.sales`. */
  readonly namespace?: string;
}

export interface ReviewArguments {
  /** False applies the change without showing its preview, unless that is a list of files to remove. */
  readonly confirm?: boolean;
  /** True returns the preview and changes nothing. */
  readonly dryRun?: boolean;
  readonly engine?: Engine;
}

export interface ChangeContext {
  readonly server: Server;
  readonly table: TableSummary;
  readonly choices: TableChoices;
  readonly engine?: Engine;
  /** The columns that the user has chosen to pair rows by. */
  readonly rowKey?: readonly string[];
  /** The title of the prompts that the command shows. */
  readonly title: string;
}

/** A command that changes a table. It only builds the operation, which `changeCommand` then previews and applies. */
export interface ChangeCommand<Args = never> {
  readonly title: string;
  readonly kind: ChangeKind;
  /** The tree's nodes whose menus offer it. */
  readonly offeredOn: readonly ("table" | OutlineTarget["kind"])[];
  /** Limits the command to one format's menus, when both formats support its kind of operation. */
  readonly format?: TableSummary["format"];
  /** Whether the command can be used on a column. */
  readonly appliesTo?: (column: ColumnChoices) => boolean;
  /** The title of a tab in which to show its result. */
  readonly report?: string;
  readonly build: (context: ChangeContext, args: Args) => Operation | Promise<Operation>;
}
