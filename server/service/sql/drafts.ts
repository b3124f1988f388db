// The tables as a script's earlier statements will have left them, with no rows in them.
import { present } from "../../../format/base/errors";
import { renamedPath } from "../../../format/catalogs/operations/changes";
import type { Operation, VersionSelector } from "../../../format/model/operation";
import { type CatalogChange, isCatalogChange, traitsOf } from "../../../format/model/operation-traits";
import type { Scan } from "../../../format/model/scan";
import type { Field } from "../../../format/model/schema";
import type { Table } from "../../../format/model/table";
import type { TableRef } from "../../../format/model/version";
import type { QueryTable, Scope } from "../../../format/model/work";
import type { ScriptState } from "../../../format/sql/statements/state";
import type { ChangeStatement } from "../../../format/sql/statements/statements";
import { ensurePathFormat, tablePathOf } from "../../../format/sql/table-paths";
import { addressOf, pathOfAddress } from "../../protocol";
import { tableName } from "../../../format/tables/discovery";
import { locationNamed, namesIn, openNamed } from "../lookup";
import { type NamingScope, scopeIn } from "../scope";
import { targetLocation } from "../targets";
import type { TableOpener } from "../opener";
import { withScriptState } from "../script-scope";
import { withAutoMerge, withSettings, withTableDefaults } from "../settings";
import { fieldsAfter } from "./draft-columns";
import { openFilesNamed } from "../paths";

/** Thrown when the answer depends on running the earlier statements. It is never reported as a problem. */
export class UnknownUntilRun extends Error {}

export interface Draft {
  readonly location: string;
  /** Absent for a table that the script creates. */
  readonly stored?: Table;
  /** Absent when a query or another version decides them. */
  fields?: readonly Field[];
  /** The earlier changes to it. */
  readonly changes: Operation[];
}

/** Far above the ids of stored fields, and below those that Iceberg reserves. */
const FIRST_DRAFT_ID = 1_000_000_000;

type Ref = Pick<TableRef, "name" | "type">;

/** The branches and tags that the script creates. */
function createdRefs({ changes }: Draft): Ref[] {
  return changes.flatMap((change): Ref[] => {
    if (change.kind === "fast-forward") return [{ name: change.branch, type: "branch" }];
    return change.kind === "create-ref" ? [change] : [];
  });
}

export function refsOf(draft: Draft): Ref[] {
  return [...(draft.stored?.refs() ?? []), ...createdRefs(draft)];
}

export class Drafts implements Scope {
  /** That of the statement that was last entered. */
  state: ScriptState = {};
  /** The scope before the script has set anything. */
  readonly #outer: NamingScope;
  #nextId = FIRST_DRAFT_ID;
  /** Whether an earlier statement changes a catalog's names, so that asking the catalog now could mislead. */
  hasChangedCatalog = false;

  constructor(
    private readonly opener: TableOpener,
    public names: NamingScope,
    private readonly signal: AbortSignal,
    private readonly drafts = new Map<string, Draft>(),
  ) {
    this.#outer = names;
  }

  /** Call before each statement, with what the statements before it have set. */
  enter(state: ScriptState): void {
    this.state = state;
    this.names = this.#namesIn(state);
  }

  #namesIn(state: ScriptState): NamingScope {
    return { ...scopeIn(this.#outer, state), tables: this.names.tables };
  }

  /** The scope of the statement that was last entered. */
  get scope(): Scope {
    return withScriptState((state) => {
      const drafts = new Drafts(this.opener, this.#namesIn(state), this.signal, this.drafts);
      const { dialect, timeZone, folder } = drafts.names;
      return {
        dialect,
        timeZone,
        folder,
        tableNames: drafts.tableNames,
        tableNamed: (path) => drafts.tableNamed(path),
      };
    }, this.state);
  }

  get tableNames(): string[] {
    return namesIn(this.names);
  }

  async tableNamed(path: readonly string[]): Promise<QueryTable | undefined> {
    const files = await openFilesNamed(this.opener, this.names, path);
    // Learning the columns of plain files would mean listing them on every keystroke.
    if (files !== undefined) throw new UnknownUntilRun();
    const draft = await this.named(path);
    if (draft?.stored !== undefined) ensurePathFormat(path, draft.stored.format);
    return draft && this.#emptyTable(draft);
  }

  async named(path: readonly string[]): Promise<Draft | undefined> {
    return openNamed(this.names, path, (location) => this.at(location));
  }

  async at(location: string): Promise<Draft> {
    if (!this.drafts.has(location)) {
      const stored = await this.opener.open(location);
      const { fields } = await stored.stateAt(undefined, this.signal);
      this.drafts.set(location, { location, stored, fields, changes: [] });
    }
    return present(this.drafts.get(location), "the draft");
  }

  /** The settings depend on a table's definition. Where the script changes that, only the lenient one is applied. */
  async withSettings(statement: ChangeStatement): Promise<ChangeStatement> {
    const { state, table } = statement;
    if (state.settings === undefined) return statement;
    const draft = await this.named(table).catch(() => undefined);
    const isKnown = draft?.changes.every(({ kind }) =>
      ["data", "columns", "refs"].includes(traitsOf(kind).changes),
    );
    const operation = withTableDefaults(statement.operation, state);
    const stored = isKnown === true ? draft?.stored : undefined;
    return {
      ...statement,
      operation: stored ? withSettings(operation, state, stored) : withAutoMerge(operation, state),
    };
  }

  /** Records a statement's effect. One that would fail, perhaps because it has already run, leaves the columns alone. */
  async record(statement: ChangeStatement): Promise<void> {
    const { table, operation } = statement;
    try {
      const createsTable = traitsOf(operation.kind).target === "folder";
      const location = targetLocation(this.names, statement);
      if (isCatalogChange(operation)) {
        this.#recordCatalogChange(location, operation);
        return;
      }
      const exists = createsTable && (await this.exists(table));
      if (exists && !("orReplace" in operation && operation.orReplace === true)) return;
      if (createsTable && !exists) this.#add(location, tablePathOf(table) ? undefined : table);
      const draft = await this.at(location).catch(() => this.#add(location));
      draft.changes.push(operation);
      draft.fields = fieldsAfter(draft.fields, operation, () => this.#nextId++);
    } catch {
      this.signal.throwIfAborted();
    }
  }

  /** A path, or a name in a connection, always has a location, so the table must be opened to know that it exists. */
  async exists(path: readonly string[]): Promise<boolean> {
    const location = locationNamed(this.names, path);
    if (location === undefined) return false;
    if (pathOfAddress(location) === undefined && tablePathOf(path) === undefined) return true;
    return this.at(location).then(Boolean, () => false);
  }

  /** A registered or renamed table gets a draft whose columns are unknown. */
  #recordCatalogChange(location: string, change: CatalogChange): void {
    const [catalog = "", ...path] = pathOfAddress(location) ?? [];
    this.hasChangedCatalog = true;
    if (change.kind === "register-table") this.#add(location);
    if (change.kind === "rename-table")
      this.#add(addressOf([catalog, ...renamedPath({ catalogName: catalog, path }, change.to)]));
  }

  #add(location: string, path?: readonly string[]): Draft {
    const draft = { location, changes: [] };
    this.drafts.set(location, draft);
    const added = path === undefined ? [] : [{ name: tableName(location, path.length), location }];
    this.names = { ...this.names, tables: [...(this.names.tables ?? []), ...added] };
    return draft;
  }

  #emptyTable(draft: Draft): QueryTable {
    const { location, stored, fields, changes } = draft;
    const empty = (scan: Pick<Scan, "fields" | "hiddenFields">): Scan => ({
      storage: this.opener.storage,
      fields: scan.fields,
      hiddenFields: scan.hiddenFields,
      identify: (found) => found,
      async *files() {},
    });
    const isKnown = (at: VersionSelector): boolean =>
      at.kind === "ref" ? !createdRefs(draft).some(({ name }) => name === at.name) : changes.length === 0;
    // A new format version brings hidden columns, which are not known until then.
    const isUpgraded = changes.some((change) => JSON.stringify(change).includes('"format-version"'));
    return {
      format: stored?.format ?? "iceberg",
      location,
      commitFolder: location,
      stateAt: async (at, signal) => {
        if (fields === undefined || isUpgraded) throw new UnknownUntilRun();
        if (at !== undefined && (stored === undefined || !isKnown(at))) throw new UnknownUntilRun();
        const state = await stored?.stateAt(at, signal);
        // A branch is read with the current schema, and a tag with its own.
        const isTag = stored
          ?.refs()
          .some(({ name, type }) => at?.kind === "ref" && name === at.name && type === "tag");
        const isPast = at !== undefined && (at.kind !== "ref" || isTag === true);
        return empty({ ...state, fields: isPast && state !== undefined ? state.fields : fields });
      },
      changes: async (from, to, signal) => {
        if (stored === undefined || changes.length > 0) throw new UnknownUntilRun();
        return empty(await stored.changes(from, to, signal));
      },
      inspect: async (name, signal, request = {}) => {
        const namesNewVersion =
          request.at === undefined
            ? request.changelog !== undefined && changes.length > 0
            : !isKnown(request.at);
        if (stored === undefined || namesNewVersion) throw new UnknownUntilRun();
        const inspection = await stored.inspect(name, signal, request);
        // Some have a member for each partition field, or for each column.
        const isReshaped = changes.some(
          ({ kind }) =>
            kind.includes("partition") || (traitsOf(kind).changes === "columns" && "kind" in inspection.rows),
        );
        if (isReshaped || isUpgraded || fields === undefined) throw new UnknownUntilRun();
        return { fields: inspection.fields, hiddenFields: inspection.hiddenFields, rows: [] };
      },
    };
  }
}
