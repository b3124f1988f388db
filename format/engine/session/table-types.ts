// Maps each of DuckDB's types to a table type that can hold all of its values.
import { type DuckDBType, DuckDBTypeId as TypeId } from "@duckdb/node-api";
import { type DataType, MAX_DECIMAL_PRECISION, optionalField } from "../../model/schema";

const WIDEST: DataType = { kind: "decimal", precision: MAX_DECIMAL_PRECISION, scale: 0 };

const LEAF_TYPES: Partial<Record<TypeId, DataType>> = {
  [TypeId.BOOLEAN]: { kind: "boolean" },
  [TypeId.TINYINT]: { kind: "byte" },
  [TypeId.SMALLINT]: { kind: "short" },
  [TypeId.UTINYINT]: { kind: "short" },
  [TypeId.INTEGER]: { kind: "int" },
  [TypeId.USMALLINT]: { kind: "int" },
  [TypeId.BIGINT]: { kind: "long" },
  [TypeId.UINTEGER]: { kind: "long" },
  [TypeId.UBIGINT]: { kind: "decimal", precision: 20, scale: 0 },
  [TypeId.HUGEINT]: WIDEST,
  [TypeId.UHUGEINT]: WIDEST,
  [TypeId.FLOAT]: { kind: "float" },
  [TypeId.DOUBLE]: { kind: "double" },
  [TypeId.DATE]: { kind: "date" },
  [TypeId.TIME]: { kind: "time" },
  [TypeId.TIMESTAMP]: { kind: "timestamp" },
  [TypeId.TIMESTAMP_S]: { kind: "timestamp" },
  [TypeId.TIMESTAMP_MS]: { kind: "timestamp" },
  // Few tables support nanoseconds, and few values have them. A value that does is refused, not truncated.
  [TypeId.TIMESTAMP_NS]: { kind: "timestamp" },
  [TypeId.TIMESTAMP_TZ]: { kind: "timestamptz" },
  [TypeId.TIMESTAMP_TZ_NS]: { kind: "timestamptz" },
  [TypeId.UUID]: { kind: "uuid" },
  [TypeId.BLOB]: { kind: "binary" },
  [TypeId.VARIANT]: { kind: "variant" },
};

/** What tables have no type for, such as an interval or a bare NULL, becomes text. */
export function tableType(type: DuckDBType): DataType {
  switch (type.typeId) {
    case TypeId.DECIMAL:
      return { kind: "decimal", precision: type.width, scale: type.scale };
    case TypeId.STRUCT:
      return {
        kind: "struct",
        fields: type.entryTypes.map((entry, index) =>
          optionalField(type.entryNames[index] || `col${index + 1}`, tableType(entry)),
        ),
      };
    case TypeId.LIST:
    case TypeId.ARRAY:
      return { kind: "list", element: optionalField("element", tableType(type.valueType)) };
    case TypeId.MAP:
      return {
        kind: "map",
        key: { ...optionalField("key", tableType(type.keyType)), required: true },
        value: optionalField("value", tableType(type.valueType)),
      };
    default:
      return LEAF_TYPES[type.typeId] ?? { kind: "string" };
  }
}
