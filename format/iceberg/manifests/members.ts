import { present } from "../../errors";
import { type Field, childrenOf } from "../../schema";
import { type Value, isComposite } from "../../value";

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

export function membersOf(fields: readonly Field[]): Members {
  const positions = new Map(fields.map(({ id }, position) => [id, position]));
  const value = (row: Row, id: number): Value => {
    const position = positions.get(id);
    return position === undefined ? null : (row[position] ?? null);
  };
  const typed =
    <T>(convert: (stored: Value) => T | undefined) =>
    (row: Row, id: number): T | undefined => {
      const stored = value(row, id);
      return stored === null
        ? undefined
        : (convert(stored) ?? present<T>(undefined, `a usable value for field ${id}`));
    };
  const isInteger = (stored: Value): stored is number | bigint =>
    typeof stored === "bigint" || Number.isInteger(stored);
  return {
    value,
    row: typed((stored) => (isComposite(stored) ? stored : undefined)),
    number: typed((stored) => (isInteger(stored) ? Number(stored) : undefined)),
    long: typed((stored) => (isInteger(stored) ? BigInt(stored) : undefined)),
    text: typed((stored) => (typeof stored === "string" ? stored : undefined)),
    bytes: typed((stored) => (stored instanceof Uint8Array ? stored : undefined)),
    inside: (id) => childrenOf(fields.find((field) => field.id === id)?.type ?? { kind: "unknown" }),
  };
}
