// Which columns are written to Parquet, and which types the engine cannot write as the formats require.
import type { Refusal } from "../base/errors";
import {
  type Field,
  type ResolvedField,
  allFields,
  childrenOf,
  leafFields,
  mapFields,
  nameOf,
  typeText,
} from "./schema";

const isKnown = ({ type }: Field): boolean => type.kind !== "unknown";

/** A column of the type `unknown` is always null, and files leave it out. */
export function storedFields(fields: readonly Field[]): Field[] {
  return mapFields(fields.filter(isKnown), (field) =>
    field.type.kind === "struct"
      ? { ...field, type: { ...field.type, fields: field.type.fields.filter(isKnown) } }
      : field,
  );
}

/** A leaf field. In each row group it has `width` column chunks, starting at `index`. */
export interface StoredLeaf extends ResolvedField {
  readonly index: number;
  readonly width: number;
}

export function storedLeaves(fields: readonly Field[]): StoredLeaf[] {
  let next = 0;
  return leafFields(fields).map((resolved) => {
    // A variant is stored as its metadata and its value.
    const leaf = { ...resolved, index: next, width: resolved.field.type.kind === "variant" ? 2 : 1 };
    next += leaf.width;
    return leaf;
  });
}

function unwritableReason({ field: { type }, ancestors }: ResolvedField, hasFixed: boolean): string | false {
  const children = childrenOf(type);
  if (type.kind === "geography") return "which its Parquet writer would label as geometry";
  if (type.kind === "variant" && ancestors.length > 0) return "which it writes only as a top-level column";
  // A file with a fixed column is rewritten by parquet-wasm, which drops these types' annotations.
  if (type.kind === "variant" || type.kind === "geometry")
    return hasFixed && "which it cannot write in one file with a fixed column";
  const storesNothing = type.kind === "struct" ? !children.some(isKnown) : !children.every(isKnown);
  return children.length > 0 && storesNothing && "which has no form in Parquet";
}

export function storageRefusal(fields: readonly Field[]): Refusal | undefined {
  if (!fields.some(isKnown))
    return {
      message: "Every column is unknown, so a file would have none.",
      remedy: "Give a column a type.",
    };
  const all = allFields(fields);
  const hasFixed = all.some(({ field }) => field.type.kind === "fixed");
  for (const resolved of all) {
    const reason = unwritableReason(resolved, hasFixed);
    if (reason === false) continue;
    return {
      message: `Lakescope cannot write rows with ${nameOf(resolved)} (${typeText(resolved.field.type)}), ${reason}.`,
      remedy: "Write this table's rows with another engine, or drop the column.",
      isLimit: true,
    };
  }
  return undefined;
}
