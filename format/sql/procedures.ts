// CALL system.…, with the names and arguments of Iceberg's Spark procedures.
import { invalid, notFound, unsupported } from "../errors";
import type { Operation, VersionSelector } from "../operation";
import { nearest } from "../spelling";
import type { Cursor } from "./cursor";
import { readPlainValue } from "./definitions";

type Argument = string | readonly (readonly [string, string])[];

interface Arguments {
  readonly text: (name: string) => string | undefined;
  readonly requiredText: (name: string) => string;
  readonly pairs: (name: string) => readonly (readonly [string, string])[] | undefined;
}

interface Procedure {
  /** In positional order, after `table`. */
  readonly parameters: readonly string[];
  readonly build: (given: Arguments) => Operation;
}

function snapshotId(text: string): string {
  if (/^-?\d+$/.test(text)) return text;
  throw invalid(`${text} is not a snapshot id.`, "SELECT * FROM t.snapshots lists them.");
}

function snapshotSelector(text: string): VersionSelector {
  return { kind: "version", id: snapshotId(text) };
}

const PROCEDURES = new Map<string, Procedure>(
  Object.entries<Procedure>({
    rollback_to_snapshot: {
      parameters: ["snapshot_id"],
      build: ({ requiredText }) => ({ kind: "roll-back", to: snapshotSelector(requiredText("snapshot_id")) }),
    },
    rollback_to_timestamp: {
      parameters: ["timestamp"],
      build: ({ requiredText }) => ({
        kind: "roll-back",
        to: { kind: "timestamp", timestamp: requiredText("timestamp") },
      }),
    },
    set_current_snapshot: {
      parameters: ["snapshot_id", "ref"],
      build({ text }) {
        const [id, name] = [text("snapshot_id"), text("ref")];
        if (id !== undefined && name === undefined)
          return { kind: "roll-back", to: snapshotSelector(id), anyVersion: true };
        if (name !== undefined && id === undefined)
          return { kind: "roll-back", to: { kind: "ref", name }, anyVersion: true };
        throw invalid("set_current_snapshot needs either snapshot_id or ref.", "Give exactly one of them.");
      },
    },
    fast_forward: {
      parameters: ["branch", "to"],
      build: ({ requiredText }) => ({
        kind: "fast-forward",
        branch: requiredText("branch"),
        to: requiredText("to"),
      }),
    },
    cherrypick_snapshot: {
      parameters: ["snapshot_id"],
      build: ({ requiredText }) => ({
        kind: "cherry-pick",
        snapshotId: snapshotId(requiredText("snapshot_id")),
      }),
    },
    add_files: {
      parameters: ["source_table", "partition_filter"],
      build: ({ requiredText, pairs }) => ({
        kind: "add-files",
        // Spark names a folder as `parquet`.`path`.
        source: requiredText("source_table").replace(/^`?parquet`?\.`(.*)`$/is, "$1"),
        partitionFilter: pairs("partition_filter"),
      }),
    },
    repair_table: {
      parameters: ["rule", "accept_loss"],
      build({ text }) {
        const [rule, acceptLoss = "false"] = [text("rule"), text("accept_loss")];
        if (acceptLoss !== "true" && acceptLoss !== "false")
          throw invalid(`accept_loss cannot be ${acceptLoss}.`, "Write true or false.");
        return {
          kind: "repair",
          rules: rule === undefined ? undefined : [rule],
          acceptLoss: acceptLoss === "true",
        };
      },
    },
    adopt_copy: { parameters: [], build: () => ({ kind: "adopt-copy" }) },
    rewrite_data_files: {
      parameters: ["strategy", "sort_order", "options", "where"],
      build({ text, pairs }) {
        if ((text("strategy") ?? "binpack").toLowerCase() !== "binpack" || text("sort_order") !== undefined) {
          throw unsupported(
            "Lakescope compacts only with the binpack strategy.",
            "Leave out strategy and sort_order.",
          );
        }
        return { kind: "compact", where: text("where"), options: pairs("options") };
      },
    },
  }),
);

/** Each procedure's parameters, in positional order. */
export const PROCEDURE_PARAMETERS: ReadonlyMap<string, readonly string[]> = new Map(
  [...PROCEDURES].map(([name, { parameters }]) => [name, ["table", ...parameters]]),
);

function readArgument(cursor: Cursor): Argument | undefined {
  if (cursor.accept("NULL")) return undefined;
  if (cursor.accept("MAP")) {
    return cursor.enclosedList(() => {
      const key = readPlainValue(cursor);
      cursor.expect(",");
      return [key, readPlainValue(cursor)] as const;
    });
  }
  if (cursor.accept("TIMESTAMP", "TIMESTAMPTZ")) return cursor.string();
  return cursor.peek()?.kind === "number" ? cursor.integer() : readPlainValue(cursor);
}

export function readCall(cursor: Cursor): { table: string; operation: Operation } {
  const name = cursor.path("a procedure").at(-1)?.toLowerCase() ?? "";
  const procedure = PROCEDURES.get(name);
  if (procedure === undefined) {
    const guess = nearest(name, [...PROCEDURES.keys()]);
    throw (guess === undefined ? unsupported : notFound)(
      `Lakescope has no procedure named ${name}.`,
      guess === undefined ? `It has ${[...PROCEDURES.keys()].join(", ")}.` : `Did you mean ${guess}?`,
    );
  }
  const parameters = ["table", ...procedure.parameters];
  const usage = `Its arguments are ${parameters.join(", ")}.`;

  const given = new Map<string, Argument | undefined>();
  cursor.enclosedList(() => {
    const isNamed = cursor.peek(1)?.text === "=>";
    const parameter = isNamed ? cursor.name().toLowerCase() : parameters[given.size];
    if (isNamed) cursor.expect("=>");
    if (parameter === undefined) throw invalid(`${name} was given too many arguments.`, usage);
    if (!parameters.includes(parameter)) throw invalid(`${name} has no argument named ${parameter}.`, usage);
    if (given.has(parameter)) throw invalid(`${name} was given ${parameter} twice.`, usage);
    given.set(parameter, readArgument(cursor));
  });

  const text: Arguments["text"] = (parameter) => {
    const value = given.get(parameter);
    if (typeof value === "object") throw invalid(`${parameter} cannot be a map.`, usage);
    return value;
  };
  const requiredText: Arguments["requiredText"] = (parameter) => {
    const value = text(parameter);
    if (value === undefined) throw invalid(`${name} needs the argument ${parameter}.`, usage);
    return value;
  };
  const pairs: Arguments["pairs"] = (parameter) => {
    const value = given.get(parameter);
    if (typeof value === "string")
      throw invalid(`${parameter} must be a map.`, "Write it as map('name', 'value').");
    return value;
  };
  return { table: requiredText("table"), operation: procedure.build({ text, requiredText, pairs }) };
}
