// The tables as a dry run's earlier statements would have left their definitions. Nothing is written for it.
import { listText } from "../../format/base/display";
import { TableError, asTableError, invalid } from "../../format/base/errors";
import type { Operation } from "../../format/model/operation";
import { isCatalogChange, traitsOf } from "../../format/model/operation-traits";
import { type Plan, unchangedPlan } from "../../format/model/plan";
import { withNotes } from "../../format/model/preview-notes";
import type { Table } from "../../format/model/table";
import type { Work } from "../../format/model/work";
import { plannedTable } from "../../format/tables/formats";
import type { Route } from "../connections/routes";
import type { PlannedChange } from "../protocol";
import { type PlanOptions, type Target, planTarget } from "./planning";
import { TableService } from "./service";

/** Clean-up, repair and a catalog's names depend on what is really there. */
function usesStoredTable({ kind }: Operation): boolean {
  const { changes, deletesFiles, target } = traitsOf(kind);
  return (
    changes === "housekeeping" || deletesFiles !== false || target === "damaged-table" || target === "catalog"
  );
}

function changesRows(operation: Operation): boolean {
  if (operation.kind === "create-table" || operation.kind === "replace-table")
    return (
      operation.source !== undefined || operation.clone !== undefined || operation.onlyRepartitions === true
    );
  const { writesFiles, removesRows } = traitsOf(operation.kind);
  return writesFiles || removesRows !== false;
}

export class DryRunService extends TableService {
  readonly #planned = new Map<string, Table>();
  /** By address, the tables that exist only in this dry run. */
  readonly #created = new Set<string>();
  /** What earlier statements would have changed, and later ones cannot see. */
  readonly #unseen = new Set<string>();

  constructor(private readonly stored: TableService) {
    super(stored.storage, stored.connections, stored.plans);
  }

  override async openAt(route: Route): Promise<Table> {
    return this.#planned.get(route.address) ?? this.stored.openAt(route);
  }

  override async hasTable(route: Route): Promise<boolean> {
    return this.#created.has(route.address) || this.stored.hasTable(route);
  }

  /** Undefined while the dry run has seen everything. */
  get caveat(): string | undefined {
    if (this.#unseen.size === 0) return undefined;
    return `A dry run does not see ${listText([...this.#unseen])}, so a real run may differ.`;
  }

  /** The failure may be only the dry run's. */
  withCaveat(error: unknown): unknown {
    const { code, message, remedy } = asTableError(error);
    return this.caveat === undefined
      ? error
      : new TableError({ code, message, remedy: `${remedy} ${this.caveat}`, cause: error });
  }

  /** SHOW finds its tables where they are stored. */
  get listingCaveat(): string | undefined {
    const unlisted = "A dry run does not list the tables that earlier statements create.";
    return [this.caveat, this.#created.size > 0 && unlisted].filter(Boolean).join(" ") || undefined;
  }

  override async preview(
    target: Target,
    operation: Operation,
    work: Work,
    options: PlanOptions,
  ): Promise<PlannedChange> {
    const plan = await this.#plan(target, operation, work, options);
    const noted = withNotes(plan, { warnings: this.caveat === undefined ? [] : [this.caveat] });
    // It may rest on definitions that were never committed.
    const apply = (): never => {
      throw invalid("This is the preview of a dry run.", "Run the statement again, without one.");
    };
    const planned = await this.plans.keep({ ...noted, apply });
    if (plan.preview.changesTable && options.isHypothetical !== true) this.#record(target, operation, plan);
    return planned;
  }

  async #plan(target: Target, operation: Operation, work: Work, options: PlanOptions): Promise<Plan> {
    const { route } = target;
    const isCreated = this.#created.has(route.address);
    if (isCreated && operation.kind === "create-table" && operation.orReplace !== true) {
      const message = "An earlier statement creates the table.";
      if (operation.ifNotExists === true) return unchangedPlan(message);
      throw invalid(message, "Choose another name, or add IF NOT EXISTS.");
    }
    if (!usesStoredTable(operation)) return planTarget(this, target, operation, work, options);
    if (isCreated)
      return unchangedPlan("Not previewed, because the table does not exist until the script runs.");
    const plan = await planTarget(
      this,
      { ...target, table: target.table && (await this.stored.openAt(route)) },
      operation,
      work,
      options,
    );
    const warning = "This previews the table as it is stored, without the earlier statements' changes to it.";
    return withNotes(plan, { warnings: this.#planned.has(route.address) ? [warning] : [] });
  }

  #record({ route, table }: Target, operation: Operation, plan: Plan): void {
    const { storage, location, address } = route;
    const definition = usesStoredTable(operation) ? undefined : plan.definitionAfter?.();
    if (definition !== undefined) {
      if (table === undefined) this.#created.add(address);
      this.#planned.set(address, plannedTable(storage, location, definition, table));
    }
    if (isCatalogChange(operation)) this.#unseen.add("the names that earlier statements add, change or drop");
    else if (definition === undefined || changesRows(operation))
      this.#unseen.add("the rows and files that earlier statements write or remove");
  }
}
