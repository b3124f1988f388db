// A statement's scope, with what the script's earlier statements have added to it.
import { getOrCreate } from "../../format/base/collections";
import { invalid, notFound } from "../../format/base/errors";
import type { Table } from "../../format/model/table";
import type { Scope, ScopedView } from "../../format/model/work";
import type { ScriptState } from "../../format/sql/statements/state";
import { viewIn } from "../../format/sql/statements/views";
import type { TableOpener } from "./opener";
import { type NamingScope, scopeIn, scopeOf } from "./scope";
import { wapVersion } from "./settings";
import { queryWithTimes } from "./times";

/**
 * `tablesIn` gives the tables as they are named at some point of the script. A view keeps the names, dialect and zone of
 * its definition. As in Spark, the views that it reads are found again, so it follows one that has been replaced.
 */
export function withScriptState(tablesIn: (state: ScriptState) => Scope, current: ScriptState): Scope {
  function scopeAt(state: ScriptState, within: readonly string[]): Scope {
    const views = new Map<string, Promise<ScopedView>>();
    async function resolve(name: string, signal: AbortSignal): Promise<ScopedView> {
      const view = viewIn(current, [name]);
      if (view === undefined)
        throw notFound(
          `The view ${within.at(-1) ?? ""} reads the view ${name}, which has been dropped.`,
          "Create it again.",
        );
      if (within.includes(view.name))
        throw invalid(
          `The view ${view.name} reads itself: ${[...within, view.name].join(" → ")}.`,
          "Give the new view another name.",
        );
      const scope = scopeAt(view.state, [...within, view.name]);
      return { ...view, scope, query: await queryWithTimes(view.query, view.state, scope, signal) };
    }
    const tables = tablesIn(state);
    const viewNames = [...(state.views?.values() ?? [])].map(({ name }) => name);
    return {
      ...tables,
      tableNames: tables.tableNames && [...tables.tableNames, ...viewNames],
      defaultVersion: (table) => wapVersion(current, table),
      viewNamed: async (name, signal) =>
        viewIn(state, [name]) && getOrCreate(views, name.toLowerCase(), () => resolve(name, signal)),
    };
  }
  return scopeAt(current, []);
}

/** The statement and its views see one version of each table. */
export function statementScope(opener: TableOpener, names: NamingScope, state: ScriptState): Scope {
  const opened = new Map<string, Promise<Table>>();
  return withScriptState((at) => scopeOf(opener, scopeIn(names, at), opened), state);
}
