// A value in Parquet's variant encoding, as a cell.
import { decodeVariant } from "../../codec/variant";
import { type Cell, scalarText, shortestFloat } from "../../model/value";

export function floatCell(value: number, kind: "float" | "double"): Cell {
  if (!Number.isFinite(value)) return String(value);
  return kind === "float" ? shortestFloat(value) : value;
}

export function variantCell(metadata: Buffer, value: Buffer): Cell {
  return decodeVariant<Cell>(metadata, value, {
    null: null,
    scalar(type, scalar) {
      if (type.kind === "float" || type.kind === "double") return floatCell(Number(scalar), type.kind);
      return typeof scalar === "bigint" || scalar instanceof Uint8Array ? scalarText(type, scalar) : scalar;
    },
    array: (items) => items,
    object: (entries) => Object.fromEntries(entries),
  });
}
