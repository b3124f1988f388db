// The procedures that change no table. Each stands for a query on a metadata table.
import { invalid } from "../../base/errors";
import type { Dialect } from "../../model/work";
import { changelogOptions } from "../changelog-options";
import { inBackticks, quoteIfNeeded, splitDottedName } from "../tokens";
import { type Arguments, snapshotId } from "./arguments";
import type { ScriptState, StateChange } from "./state";
import { withView } from "./views";

export type ReadingCall =
  | { readonly kind: "query"; readonly query: string; readonly state: ScriptState }
  | ({ readonly kind: "session" } & StateChange);

interface ReadingProcedure {
  /** In positional order, after `table`. */
  readonly parameters: readonly string[];
  readonly build: (given: Arguments, table: readonly string[], state: ScriptState) => ReadingCall;
}

function selectAll(table: readonly string[], inspection: string): string {
  return `SELECT * FROM ${table.map(quoteIfNeeded).join(".")}.${inspection}`;
}

/** Only Spark's strings have escapes. */
function quoted(text: string, dialect: Dialect | undefined): string {
  return `'${dialect === "spark" ? text.replaceAll(/['\\]/g, "\\$&") : text.replaceAll("'", "''")}'`;
}

function changelogView(given: Arguments, table: readonly string[], state: ScriptState): ReadingCall {
  const key = given.list("identifier_columns");
  const options: (readonly [string, string])[] = [
    ...(given.pairs("options") ?? []),
    ["carry-overs", given.flag("net_changes") === true ? "net" : "remove"],
    // As in Spark, naming the identifier columns asks for updates.
    ...((given.flag("compute_updates") ?? key !== undefined)
      ? [["update-key", key?.join() ?? ""] as const]
      : []),
  ];
  // A wrong option is refused here, and not when the view is first read.
  changelogOptions(options);
  const written = given.text("changelog_view") ?? inBackticks(`${table.at(-1) ?? ""}_changes`);
  const [name, more] = splitDottedName(written);
  if (!name || more !== undefined)
    throw invalid(`A temporary view cannot be named ${written}.`, "Give changelog_view a name of one part.");
  const pairs = options.map((pair) => pair.map((text) => quoted(text, state.dialect)).join(" = "));
  return {
    kind: "session",
    next: {
      ...withView(state, { name, query: `${selectAll(table, "changes")} WITH (${pairs.join(", ")})` }),
      calledIn: undefined,
    },
    summary: `The statements that follow can read the view ${name}.`,
    result: { columns: [{ name: "changelog_view", type: "string" }], rows: [[written]] },
    view: name,
  };
}

export const READING_PROCEDURES = new Map(
  Object.entries<ReadingProcedure>({
    ancestors_of: {
      parameters: ["snapshot_id"],
      build({ text }, table, state) {
        const id = text("snapshot_id");
        return {
          kind: "query",
          state,
          query: `${selectAll(table, "ancestors")}${id === undefined ? "" : ` VERSION AS OF ${snapshotId(id)}`}`,
        };
      },
    },
    create_changelog_view: {
      parameters: ["changelog_view", "options", "compute_updates", "identifier_columns", "net_changes"],
      build: changelogView,
    },
  }),
);
