// The schema, and the values that refer to its columns: partitioning and statistics.
import type { JsonNode } from "../../codec/json/node";
import { countText } from "../../base/display";
import type { Span } from "../../model/finding";
import { code, grid, paragraphs } from "../../common/language/markdown";
import type { DescribedValue, Descriptor } from "../../common/language/language";
import {
  type Descriptors,
  codeAt,
  flag,
  integerAt,
  list,
  lookUp,
  map,
  memberOf,
  number,
  record,
  scalarOf,
  text,
  textAt,
} from "../../common/language/descriptors";
import { MAPPING_ID, PHYSICAL_NAME } from "../log/schema";
import { type Column, expanded, isRenamed, pathKey, schemaGrid, schemaIn, topColumns } from "./columns";
import type { Facts } from "./facts";

interface ColumnReference {
  readonly path: readonly string[] | undefined;
  readonly span: Span | undefined;
}

/** A value that refers to a column, whose physical path `find` gives. */
function columnReference(
  descriptor: Descriptor<Facts>,
  find: (value: DescribedValue<Facts>) => ColumnReference,
  isDefinition = false,
): Descriptor<Facts> {
  const columnAt = (value: DescribedValue<Facts>): Column | undefined =>
    value.facts.schema?.byPath.get(pathKey(find(value).path ?? []));
  return {
    ...descriptor,
    occurrence(value) {
      const { path, span } = find(value);
      return path && span && { symbol: `column ${pathKey(path)}`, span, isDefinition };
    },
    definition(value) {
      const column = columnAt(value);
      return column && { span: column.span, source: value.facts.schema?.source };
    },
    explain(value) {
      const column = columnAt(value);
      if (column === undefined) return undefined;
      return paragraphs(
        `**Column** ${code(`${column.name}: ${column.type}`)}, ${column.isRequired ? "required" : "nullable"}`,
        column.comment && code(column.comment),
      );
    },
    hint(value) {
      const column = value.key === undefined || isDefinition ? undefined : columnAt(value);
      return column && isRenamed(column) ? column.name : undefined;
    },
  };
}

/** A key that is a column's physical name. A nested column's key is nested under its parents' keys. */
const COLUMN_KEY: Descriptor<Facts> = columnReference(
  { json: "string", isName: true, other: () => COLUMN_KEY },
  (value) => {
    const path = [];
    for (let at: DescribedValue<Facts> | undefined = value; at?.descriptor === COLUMN_KEY; at = at.parent)
      path.unshift(at.key ?? "");
    return { path, span: value.node.key };
  },
);

export const PARTITION_VALUES = map(
  "The value of each partition column for all the file's rows, as text. Under column mapping the keys are physical names.",
  COLUMN_KEY,
);

export const PARTITION_COLUMNS = list(
  "The columns by which rows are split among files. The files do not store them.",
  {
    ...columnReference(text(), ({ node, facts }) => ({
      path: topColumns(facts.schema).find(({ name }) => name.toLowerCase() === scalarOf(node)?.toLowerCase())
        ?.physicalPath,
      span: node,
    })),
    suggest: ({ facts }) =>
      topColumns(facts.schema)
        .filter(({ type }) => !/^(struct|array|map|variant)/.test(type))
        .map(({ name, type }) => ({ label: name, json: JSON.stringify(name), detail: type })),
  } satisfies Descriptor<Facts>,
);

function leafPaths(node: JsonNode | undefined, path: readonly string[] = []): (readonly string[])[] {
  if (node?.kind !== "object") return path.length === 0 ? [] : [path];
  return [...node.members].flatMap(([key, inner]) => leafPaths(inner, [...path, key]));
}

function statisticsHover({ node, facts }: DescribedValue<Facts>): string {
  const stats = expanded(facts.text, node);
  const groups = ["minValues", "maxValues", "nullCount"].map((key) => memberOf(stats, key));
  const paths = new Map(groups.flatMap((group) => leafPaths(group)).map((path) => [pathKey(path), path]));
  const rows = [...paths].map(([key, path]) => [
    code(facts.schema?.byPath.get(key)?.name ?? path.join("."), 60),
    ...groups.map((group) => codeAt(group, path, 40)),
  ]);
  const count = integerAt(stats, "numRecords");
  return paragraphs(
    count === undefined ? undefined : `**${countText(count, "row")}**`,
    grid(["Column", "Min", "Max", "Nulls"], rows),
    textAt(stats, "tightBounds") === "false"
      ? "These figures may include rows that have since been deleted."
      : "",
  );
}

export const STATISTICS: Descriptor<Facts> = {
  ...record(
    "The file's statistics, stored as JSON in a string. A query whose filter falls outside them skips the file.",
    {
      numRecords: number("Rows in the file, those that a deletion vector hides included."),
      minValues: map(
        "For each column, a value that no row is below. Long text may be cut short.",
        COLUMN_KEY,
      ),
      maxValues: map(
        "For each column, a value that no row is above. Timestamps are cut to the millisecond.",
        COLUMN_KEY,
      ),
      nullCount: map("The nulls in each column.", COLUMN_KEY),
      tightBounds: flag("Whether the figures leave out the rows that a deletion vector hides."),
    },
  ),
  isEmbedded: true,
  explain: statisticsHover,
  hint({ node }) {
    const count = /"numRecords"\s*:\s*(\d{1,19})/.exec(scalarOf(node) ?? "")?.[1];
    return count && countText(BigInt(count), "row");
  },
};

const TYPES = {
  string: "Text in UTF-8.",
  long: "A signed 64-bit integer.",
  integer: "A signed 32-bit integer.",
  short: "A signed 16-bit integer.",
  byte: "A signed 8-bit integer.",
  float: "A 32-bit floating-point number.",
  double: "A 64-bit floating-point number.",
  boolean: "True or false.",
  binary: "Any number of bytes.",
  date: "A day, with no time and no zone.",
  timestamp: "An instant to the microsecond, stored as UTC.",
  timestamp_ntz: "A date and time to the microsecond, with no zone. It needs the `timestampNtz` feature.",
  variant: "A value of any shape. It needs the `variantType` feature.",
  void: "Always null, and never stored.",
};

export function type(meaning: string): Descriptor<Facts> {
  return {
    ...text(meaning, TYPES),
    keys: ({ node }) => lookUp(NESTED_KEYS, textAt(node, "type") ?? "") ?? { type: KIND },
  };
}

const KIND = text("The kind of nested type.", {
  struct: "Named fields, each with a type.",
  array: "Any number of elements of one type.",
  map: "Keys of one type, each with a value of another.",
});

const COLUMN_METADATA = record<Facts>("What table features and engines keep about the column.", {
  comment: text("A comment for people."),
  [MAPPING_ID]: number("The column's id under column mapping, which is its field id in Parquet files."),
  [PHYSICAL_NAME]: text(
    "The name that files, statistics and partition values use. A rename leaves it as it is.",
  ),
  "delta.columnMapping.nested.ids": map("The field ids of the elements, keys and values inside the column."),
  "delta.invariants": text("A condition that every row must meet, as JSON."),
  "delta.generationExpression": text("The SQL expression that the column always equals."),
  "delta.identity.start": number("The first value of the identity column."),
  "delta.identity.step": number("The difference between one generated value and the next."),
  "delta.identity.highWaterMark": number("The furthest value generated so far."),
  "delta.identity.allowExplicitInsert": flag(
    "Whether writers may give the identity column values of their own.",
  ),
  CURRENT_DEFAULT: text("The SQL expression that a new row gets when its writer gives no value."),
  "delta.typeChanges": list(
    "The widenings of the column. Older files still hold the narrower types.",
    record(undefined, {
      fromType: text("The type before the change."),
      toType: text("The type after the change."),
      tableVersion: number("The version that made the change. Only the preview of the feature records it."),
      fieldPath: text("The element, key or value inside the column that changed."),
    }),
  ),
});

const FIELD = record<Facts>(undefined, {
  name: columnReference(
    text("The column's name, unique among its siblings in any case."),
    ({ node, facts: { schema } }) => ({
      path: schema?.source === undefined ? schema?.byOffset.get(node.start)?.physicalPath : undefined,
      span: node,
    }),
    true,
  ),
  type: type("The column's type: a name, or an object for a struct, an array or a map."),
  nullable: flag("Whether the column may be null."),
  metadata: COLUMN_METADATA,
});

const STRUCT_KEYS = { type: KIND, fields: list("The fields, in order.", FIELD) };

const NESTED_KEYS: Readonly<Record<string, Descriptors<Facts>>> = {
  struct: STRUCT_KEYS,
  array: {
    type: KIND,
    elementType: type("The type of the array's elements."),
    containsNull: flag("Whether an element may be null."),
  },
  map: {
    type: KIND,
    keyType: type("The type of the map's keys."),
    valueType: type("The type of the map's values."),
    valueContainsNull: flag("Whether a value may be null."),
  },
};

export const SCHEMA_STRING: Descriptor<Facts> = {
  ...record("The table's schema, stored as JSON in a string.", STRUCT_KEYS),
  isEmbedded: true,
  explain: ({ parent, facts }) => schemaGrid(schemaIn(facts.text, parent?.node)),
  hint: ({ node, parent, facts }) =>
    node.kind === "string"
      ? countText(topColumns(schemaIn(facts.text, parent?.node)).length, "column")
      : undefined,
};
