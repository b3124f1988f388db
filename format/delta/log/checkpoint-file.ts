// Reads one checkpoint file for a replay. Its `add` actions stay in their columns, and are built on demand.
import { type Json, type JsonObject, asObject } from "../../base/json";
import { type Member, type ParquetTree, openParquetTree } from "../../codec/parquet/column-reader";
import { TableError, corrupt, decoding } from "../../base/errors";
import { type Action, type LogFile, type VectorDescriptor, logFileFrom } from "./actions";

/** Up to this size statistics are decoded at once, so that damage in them makes a replay use an earlier checkpoint. */
const MAX_EAGER_ROWS = 10_000;

interface Adds {
  readonly location: string;
  readonly column: Member;
}

class CheckpointedFile implements LogFile {
  readonly location: string;
  readonly vectorId: string;
  readonly vector?: VectorDescriptor;
  readonly sizeBytes: number;

  constructor(
    file: LogFile,
    private readonly adds: Adds,
    private readonly row: number,
  ) {
    this.location = file.location;
    this.vectorId = file.vectorId;
    this.vector = file.vector;
    this.sizeBytes = file.sizeBytes;
  }

  get native(): JsonObject {
    return decoding(this.adds.location, () => asObject(this.adds.column.read(this.row), "an action"));
  }

  member(name: string): Json | undefined {
    return this.adds.column.members.get(name)?.read(this.row);
  }
}

function filesIn({ members }: ParquetTree, root: string, location: string): LogFile[] {
  const column = members.get("add");
  if (column === undefined) return [];
  const adds = { location, column };
  const [path, size, vector] = ["path", "size", "deletionVector"].map((name) => column.members.get(name));
  const rows = column.rows();
  // Each column records which rows hold an `add`. A damaged one would silently lose files, so two are compared.
  let next = 0;
  for (const row of size?.rows() ?? []) {
    while ((rows[next] ?? Infinity) < row) next++;
    if (rows[next] !== row) throw corrupt(location, "its columns disagree on which rows add a file");
  }
  return rows.map((row) => {
    const identity = { path: path?.read(row), size: size?.read(row), deletionVector: vector?.read(row) };
    return new CheckpointedFile(logFileFrom(root, identity), adds, row);
  });
}

function otherActionsIn({ members }: ParquetTree): Action[] {
  return [...members].flatMap(([kind, { rows, read }]) =>
    kind === "add" ? [] : rows().map((row) => ({ [kind]: read(row) })),
  );
}

/**
 * Undefined for a file that is damaged or has an uncommon encoding: `readParquetRecords` then reads or refuses it.
 * Throws only for damage that `readParquetRecords` would miss.
 */
export function readCheckpointColumns(
  bytes: Buffer,
  root: string,
  location: string,
): { actions: Action[]; added: LogFile[] } | undefined {
  try {
    const tree = openParquetTree(
      bytes,
      ([kind, name], rows) =>
        rows > MAX_EAGER_ROWS && kind === "add" && (name === "stats" || name === "stats_parsed"),
    );
    return { actions: otherActionsIn(tree), added: filesIn(tree, root, location) };
  } catch (error) {
    if (error instanceof TableError && error.code === "corrupt") throw error;
    return undefined;
  }
}
