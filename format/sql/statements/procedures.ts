// CALL system.…, with the names and arguments of Iceberg's Spark procedures.
import { invalid, notFound, unsupported } from "../../base/errors";
import { nearest } from "../../base/spelling";
import type { Operation, VersionSelector } from "../../model/operation";
import type { Cursor } from "../cursor";
import { isDefaultTableName } from "../table-names";
import { isName, isToken, splitDottedName } from "../tokens";
import { type Procedure, readArguments, snapshotId } from "./arguments";
import { MAINTENANCE_PROCEDURES } from "./maintenance";
import { READING_PROCEDURES, type ReadingCall } from "./reading-procedures";
import type { ScriptState } from "./state";

/** Spark names a folder as `parquet`.`path`. */
const PARQUET_FOLDER = /^`?parquet`?\.`(.*)`$/is;

function snapshotSelector(text: string): VersionSelector {
  return { kind: "version", id: snapshotId(text) };
}

/** Columns' names, separated by commas. */
export function splitColumnNames(text: string | undefined): string[] | undefined {
  return text
    ?.split(",")
    .map((name) => name.trim())
    .filter(Boolean);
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
    revert: {
      parameters: ["version", "through", "key"],
      build({ requiredText, text }) {
        const through = text("through");
        const version = snapshotId(requiredText("version"));
        return {
          kind: "revert",
          version,
          through: through && snapshotId(through),
          key: splitColumnNames(text("key")),
        };
      },
    },
    restore_rows: {
      parameters: ["version", "where", "key"],
      build({ requiredText, text }) {
        const [version, where] = [requiredText("version"), text("where")];
        if (where?.trim() === "") throw invalid("where is empty.", "Give a condition, or leave it out.");
        const from = /^-?\d+$/.test(version)
          ? snapshotSelector(version)
          : ({ kind: "ref", name: version } as const);
        return { kind: "restore-rows", from, where, key: splitColumnNames(text("key")) };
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
    publish_changes: {
      parameters: ["wap_id"],
      build: ({ requiredText }) => ({ kind: "publish-changes", wapId: requiredText("wap_id") }),
    },
    rewrite_table_path: {
      parameters: [
        "source_prefix",
        "target_prefix",
        "start_version",
        "end_version",
        "staging_location",
        "create_file_list",
      ],
      build: ({ requiredText, text, flag }) => ({
        kind: "rewrite-table-path",
        sourcePrefix: requiredText("source_prefix"),
        targetPrefix: requiredText("target_prefix"),
        startVersion: text("start_version"),
        endVersion: text("end_version"),
        stagingLocation: text("staging_location"),
        createFileList: flag("create_file_list"),
      }),
    },
    add_files: {
      parameters: ["source_table", "partition_filter"],
      build: ({ requiredText, pairs }) => ({
        kind: "add-files",
        source: requiredText("source_table").replace(PARQUET_FOLDER, "$1"),
        partitionFilter: pairs("partition_filter"),
      }),
    },
    snapshot: {
      parameters: ["source_table", "table", "location", "properties", "parallelism", "ignore_missing_files"],
      build({ requiredText, text, pairs }) {
        const source = requiredText("source_table");
        const snapshotOf = PARQUET_FOLDER.exec(source)?.[1];
        if (snapshotOf === undefined)
          throw unsupported(
            `Lakescope takes a snapshot only of a folder of Parquet files, and ${source} does not name one.`,
            "Name plain files as 'parquet.`/data/orders`'. Copy an Iceberg or Delta table with CREATE TABLE … AS SELECT.",
          );
        return {
          kind: "create-table",
          format: "iceberg",
          columns: [],
          snapshotOf,
          location: text("location"),
          properties: pairs("properties"),
        };
      },
    },
    repair_table: {
      parameters: ["rule", "accept_loss"],
      build({ text, flag }) {
        const rule = text("rule");
        return {
          kind: "repair",
          rules: rule === undefined ? undefined : [rule],
          acceptLoss: flag("accept_loss") === true,
        };
      },
    },
    register_table: {
      parameters: ["metadata_file"],
      build: ({ requiredText }) => ({ kind: "register-table", metadataFile: requiredText("metadata_file") }),
    },
    adopt_copy: { parameters: [], build: () => ({ kind: "adopt-copy" }) },
    ...MAINTENANCE_PROCEDURES,
  }),
);

/** Each procedure's parameters, in positional order. */
export const PROCEDURE_PARAMETERS: ReadonlyMap<string, readonly string[]> = new Map(
  [...PROCEDURES, ...READING_PROCEDURES].map(([name, { parameters }]) => [
    name,
    parameters.includes("table") ? parameters : ["table", ...parameters],
  ]),
);

/** Iceberg's other procedures, each with what to do in its place. */
const SPARK_ONLY = new Map([
  ["migrate", "Use snapshot, which makes a table over a folder's Parquet files and leaves them as they are."],
  ["compute_table_stats", "Run it in Spark itself."],
  ["compute_partition_stats", "Run it in Spark itself."],
]);

export function readCall(cursor: Cursor): { table: string; catalog?: string; operation: Operation } {
  const path = cursor.path("a procedure");
  const name = path.at(-1)?.toLowerCase() ?? "";
  const procedure = PROCEDURES.get(name);
  if (procedure === undefined) {
    const remedy = SPARK_ONLY.get(name);
    if (remedy !== undefined) throw unsupported(`The procedure ${name} is not supported.`, remedy);
    const guess = nearest(name, [...PROCEDURE_PARAMETERS.keys()]);
    throw (guess === undefined ? unsupported : notFound)(
      `Lakescope has no procedure named ${name}.`,
      guess === undefined
        ? `It has ${[...PROCEDURE_PARAMETERS.keys()].join(", ")}.`
        : `Did you mean ${guess}?`,
    );
  }
  const given = readArguments(cursor, name, PROCEDURE_PARAMETERS.get(name) ?? []);
  return { table: given.requiredText("table"), catalog: path.at(-3), operation: procedure.build(given) };
}

/** The name of the procedure that a statement calls, if that changes no table. It only looks ahead. */
export function readingProcedureAt(cursor: Cursor): string | undefined {
  let last = 1;
  while (isToken(cursor.peek(last + 1), ".") && isName(cursor.peek(last + 2))) last += 2;
  const name = cursor.peek(last)?.value.toLowerCase() ?? "";
  return cursor.sees("CALL") && READING_PROCEDURES.has(name) ? name : undefined;
}

/** For any statement but a CALL of such a procedure, it reads nothing. */
export function readReadingCall(cursor: Cursor, state: ScriptState): ReadingCall | undefined {
  const name = readingProcedureAt(cursor) ?? "";
  const procedure = READING_PROCEDURES.get(name);
  if (procedure === undefined) return undefined;
  cursor.expect("CALL");
  const catalog = cursor.path("a procedure").at(-3);
  const given = readArguments(cursor, name, PROCEDURE_PARAMETERS.get(name) ?? []);
  const table = splitDottedName(given.requiredText("table"));
  const calledIn = isDefaultTableName(table) ? undefined : catalog;
  return procedure.build(given, table, { ...state, calledIn });
}
