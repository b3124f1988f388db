import { DecodeError } from "../../base/errors";
import { type Field, type Value, childrenOf } from "../../model/schema";
import { isComposite } from "../../model/value";

export type Row = readonly Value[];

/** Typed access to a record's members by field id. Names and positions differ between writers. */
export interface Members {
  readonly value: (row: Row, id: number) => Value;
  readonly row: (row: Row, id: number) => Row | undefined;
  readonly number: (row: Row, id: number) => number | undefined;
  readonly long: (row: Row, id: number) => bigint | undefined;
  readonly text: (row: Row, id: number) => string | undefined;
  readonly bytes: (row: Row, id: number) => Uint8Array | undefined;
  readonly inside: (id: number) => readonly Field[];
}

/** Every field id in a manifest or a list is below this. An array indexed by id is faster than a map. */
const ID_LIMIT = 1000;

function unusable(id: number): never {
  throw new DecodeError(`a usable value for field ${id} is missing`);
}

function isInteger(stored: Value): stored is number | bigint {
  return typeof stored === "bigint" || Number.isInteger(stored);
}

export function membersOf(fields: readonly Field[]): Members {
  const positions = new Int32Array(ID_LIMIT).fill(-1);
  fields.forEach(({ id }, position) => (positions[id] = position));
  function value(row: Row, id: number): Value {
    const position = positions[id] ?? -1;
    return position < 0 ? null : (row[position] ?? null);
  }
  return {
    value,
    row(row, id) {
      const stored = value(row, id);
      if (stored === null) return undefined;
      return isComposite(stored) ? stored : unusable(id);
    },
    number(row, id) {
      const stored = value(row, id);
      if (stored === null) return undefined;
      return isInteger(stored) ? Number(stored) : unusable(id);
    },
    long(row, id) {
      const stored = value(row, id);
      if (stored === null) return undefined;
      return isInteger(stored) ? BigInt(stored) : unusable(id);
    },
    text(row, id) {
      const stored = value(row, id);
      if (stored === null) return undefined;
      return typeof stored === "string" ? stored : unusable(id);
    },
    bytes(row, id) {
      const stored = value(row, id);
      if (stored === null) return undefined;
      return stored instanceof Uint8Array ? stored : unusable(id);
    },
    inside: (id) => childrenOf(fields.find((field) => field.id === id)?.type ?? { kind: "unknown" }),
  };
}
