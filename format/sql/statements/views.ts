// CREATE TEMPORARY VIEW and DROP VIEW. Each reader starts after its keywords.
import { invalid, notFound, unsupported } from "../../base/errors";
import type { Cursor } from "../cursor";
import { startsQuery } from "./row-statements";
import type { ScriptState, StateChange, TemporaryView } from "./state";

/** Adds a view, or replaces the one of that name. */
export function withView(state: ScriptState, view: Omit<TemporaryView, "state">): ScriptState {
  return { ...state, views: new Map(state.views).set(view.name.toLowerCase(), { ...view, state }) };
}

/** The temporary view that a name means. It hides any table of that name. */
export function viewIn({ views }: ScriptState, path: readonly string[]): TemporaryView | undefined {
  return path.length === 1 ? views?.get(path.join().toLowerCase()) : undefined;
}

function readColumn(cursor: Cursor): string {
  const name = cursor.name("a column");
  if (cursor.accept("COMMENT")) cursor.string();
  return name;
}

export function readCreateView(cursor: Cursor, state: ScriptState, orReplace: boolean): StateChange {
  const name = cursor.name("the view's name");
  if (cursor.sees(".")) throw invalid("A temporary view is in no namespace.", "Give it a name of one part.");
  if (!orReplace && viewIn(state, [name]) !== undefined)
    throw invalid(`There is already a temporary view ${name}.`, "Write CREATE OR REPLACE TEMPORARY VIEW.");
  if (cursor.sees("USING"))
    throw unsupported(
      "A temporary view with USING is not supported.",
      `Write CREATE TEMPORARY VIEW ${name} AS SELECT * FROM 'file.csv'.`,
    );
  const columns = cursor.sees("(") ? cursor.enclosedList(readColumn) : undefined;
  if (cursor.accept("COMMENT")) cursor.string();
  cursor.expect("AS");
  if (!startsQuery(cursor.peek())) throw cursor.unexpected("a query");
  const view = { name, columns, query: cursor.rest() };
  return {
    next: withView(state, view),
    summary: `The statements that follow can read the view ${name}.`,
    view: name,
  };
}

export function readDropView(cursor: Cursor, state: ScriptState): StateChange {
  const ifExists = cursor.accept("IF EXISTS");
  const path = cursor.path("a view");
  if (path.length > 1)
    throw unsupported(
      "Lakescope drops only temporary views.",
      "Drop a catalog's view with the engine that made it.",
    );
  const view = viewIn(state, path);
  if (view === undefined) {
    const message = `There is no temporary view ${path.join(".")}.`;
    if (ifExists) return { next: state, summary: message };
    throw notFound(message, "A view lasts only for the script that creates it. Add IF EXISTS.");
  }
  const views = new Map([...(state.views ?? [])].filter(([, each]) => each !== view));
  return { next: { ...state, views }, summary: `The view ${view.name} is dropped.` };
}
