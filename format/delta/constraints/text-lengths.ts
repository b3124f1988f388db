// VARCHAR(n) and CHAR(n). Delta stores them as strings, and keeps the declared type in the column's metadata.
import { type TableError, invalid, unsupported } from "../../base/errors";
import {
  type DataType,
  type Field,
  type ResolvedField,
  isRepeated,
  leafFields,
  nameOf,
  typeText,
} from "../../model/schema";
import { parseType, sizedTextOf } from "../../sql/types";
import { columnMetadata, withColumnMetadata } from "../log/schema";

const DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

/** Such as `varchar(3)`, or for a nested column `struct<code:char(2)>`. Undefined if it has no such part. */
function declaredType(field: Field): string | undefined {
  const declared = columnMetadata(field)[DECLARED_TYPE] ?? field.native?.type;
  return typeof declared === "string" && /char\(/i.test(declared) ? declared : undefined;
}

function varcharLength(sized: string | undefined): number | undefined {
  const length = /^varchar\((\d+)\)$/i.exec(sized ?? "")?.[1];
  return length === undefined ? undefined : Number(length);
}

/** The most characters that a column, or each member of it, may hold. Throws for a limit that we cannot enforce. */
export function lengthLimits(placed: ResolvedField): { text: ResolvedField; length: number }[] {
  const declared = declaredType(placed.field);
  if (declared === undefined) return [];
  const refusal = (): TableError =>
    unsupported(
      `${nameOf(placed)} is ${declared}, whose length Lakescope cannot enforce as Spark does.`,
      "Write these rows with Spark.",
    );
  let type: DataType;
  try {
    type = parseType(declared);
  } catch {
    // Spark does not quote the field names in a declared type, so it may not parse.
    throw refusal();
  }
  return leafFields([{ ...placed.field, type }]).flatMap(({ field, ancestors }) => {
    const sized = sizedTextOf(field.type);
    if (sized === undefined) return [];
    const text = { field, ancestors: [...placed.ancestors, ...ancestors] };
    if (isRepeated(text)) throw refusal();
    return [{ text, length: Number(/\d+/.exec(sized)?.[0]) }];
  });
}

/** A new column at `path`, with the length that it was declared with. */
export function withDeclaredLength(field: Field, path: readonly string[]): Field {
  const [sized] = leafFields([field]).flatMap((leaf) => sizedTextOf(leaf.field.type) ?? []);
  if (sized === undefined) return field;
  if (path.length === 1 && field.type.kind === "string")
    return withColumnMetadata(field, { [DECLARED_TYPE]: sized });
  throw unsupported(
    `Lakescope cannot give ${path.join(".")} the type ${sized}: in a Delta table it keeps a length only for a top-level CHAR or VARCHAR.`,
    "Use STRING, or declare the column with Spark.",
  );
}

/** A string column after `ALTER COLUMN … TYPE` to another text type. Undefined if it has that type already. */
export function withLongerText(target: ResolvedField, type: DataType): Field | undefined {
  const { field, ancestors } = target;
  const [from, to] = [declaredType(field), sizedTextOf(type)];
  const parent = ancestors.find((ancestor) => declaredType(ancestor) !== undefined);
  if (parent !== undefined) throw nestedCharError(parent);
  if (from?.toLowerCase() === to) return undefined;
  if (to !== undefined && !((varcharLength(to) ?? NaN) >= (varcharLength(from) ?? NaN))) {
    throw invalid(
      `${nameOf(target)} cannot change from ${from ?? "string"} to ${to}.`,
      "A VARCHAR can only become a longer one, or STRING.",
    );
  }
  return withColumnMetadata(
    { ...field, native: { ...field.native, type: "string" } },
    { [DECLARED_TYPE]: to },
  );
}

function nestedCharError(column: Field): TableError {
  return unsupported(
    `${column.name} is ${declaredType(column) ?? ""}, and Lakescope cannot change the fields of a column that holds a CHAR or VARCHAR.`,
    "Make the change with Spark.",
  );
}

/** Refuses to change the fields of a column that has a declared type, since Spark would still use that type. */
export function ensureDeclaredShapes(before: readonly Field[], after: readonly Field[]): void {
  for (const old of before.filter((column) => declaredType(column) !== undefined)) {
    const column = after.find(({ id }) => id === old.id);
    if (column !== undefined && typeText(column.type) !== typeText(old.type)) throw nestedCharError(old);
  }
}
