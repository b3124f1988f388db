// Schemas, partition specs and sort orders.
import { objectOf } from "../../codec/json/node";
import { maxOf } from "../../base/collections";
import { choicesOf } from "../../common/language/completion";
import { code } from "../../common/language/markdown";
import type { DescribedValue, Suggestion, Descriptor } from "../../common/language/language";
import {
  type Descriptors,
  flag,
  integerAt,
  list,
  lookUp,
  record,
  scalarOf,
  text,
  textAt,
  withHeading,
} from "../../common/language/descriptors";
import { joinDescription } from "../../model/outline";
import { parseTransform, canTransform } from "../metadata/transforms";
import { needsV3, parseLeafType } from "../metadata/types";
import { nestedKind } from "../rules/document/schemas";
import { termLine } from "./descriptions";
import type { Facts } from "./facts";
import { FIELD, type IdKind, ORDER, PARTITION_FIELD, SCHEMA, SPEC, defines, refersTo } from "./ids";

/** For a key that the format has only from a version on. */
export function since(first: number, descriptor: Descriptor<Facts>): Descriptor<Facts> {
  return { ...descriptor, isOffered: ({ version = first }) => version >= first };
}

const TYPES = {
  boolean: "True or false.",
  int: "A signed 32-bit integer. It can be widened to `long`.",
  long: "A signed 64-bit integer.",
  float: "A 32-bit floating-point number. It can be widened to `double`.",
  double: "A 64-bit floating-point number.",
  "decimal(38, 9)": "An exact number: digits in all, at most 38, and digits after the point.",
  date: "A day, with no time and no zone.",
  time: "A time of day to the microsecond, with no zone.",
  timestamp: "A date and time to the microsecond, as a clock shows it, with no zone.",
  timestamptz: "An instant to the microsecond, stored as UTC.",
  string: "Text in UTF-8.",
  uuid: "A UUID, stored as 16 bytes.",
  "fixed[16]": "Exactly this many bytes.",
  binary: "Any number of bytes.",
  timestamp_ns: "A date and time to the nanosecond, with no zone.",
  timestamptz_ns: "An instant to the nanosecond, stored as UTC.",
  variant: "A value of any shape, which may differ from row to row.",
  geometry: "A shape whose edges are straight on a plane.",
  geography: "A shape whose edges follow the surface of the Earth.",
  unknown: "Always null, until the column is given a type.",
};

const NESTED_TYPES = {
  struct: "Named fields, each with an id and a type.",
  list: "Any number of elements of one type.",
  map: "Keys of one type, each with a value of another.",
};

const TRANSFORMS = {
  identity: "The value itself.",
  year: "Whole years since 1970.",
  month: "Whole months since January 1970.",
  day: "Whole days since 1970-01-01.",
  hour: "Whole hours since the start of 1970.",
  "bucket[16]": "The value's hash, reduced to one of this many buckets.",
  "truncate[10]": "A number rounded down to a multiple of this width, or text or bytes cut to this length.",
  void: "Always null. Version 1 drops a partition field by giving it this transform.",
};

/** Explains a name whatever its parameters, as `bucket[8]` by `bucket[16]`. */
function byStem(
  meanings: Readonly<Record<string, string>>,
): (value: DescribedValue<Facts>) => string | undefined {
  const stem = (name: string): string => /^\w*/.exec(name.trim().toLowerCase())?.[0] ?? "";
  return ({ node }) => {
    const name = scalarOf(node) ?? "";
    const meaning = Object.entries(meanings).find(([known]) => stem(known) === stem(name))?.[1];
    return meaning && `${code(name)}: ${meaning}`;
  };
}

function nextFieldId({ fields, root }: Facts): number {
  const counter = Number(integerAt(root, "last-column-id") ?? 0);
  return maxOf([...fields.keys()].map(Number), counter) + 1;
}

function typeSuggestions({ facts, descriptor }: DescribedValue<Facts>): Suggestion[] {
  const id = nextFieldId(facts);
  const nested = {
    struct: '"fields": []',
    list: `"element-id": ${id}, "element": "string", "element-required": false`,
    map: `"key-id": ${id}, "key": "string", "value-id": ${id + 1}, "value": "string", "value-required": false`,
  };
  const isLegal = ({ label }: Suggestion): boolean => {
    const type = parseLeafType(label);
    return type !== undefined && (!needsV3(type) || (facts.version ?? 3) >= 3);
  };
  return [
    ...choicesOf(descriptor, TYPES).filter(isLegal),
    ...Object.entries(nested).map(([label, rest]) => ({
      label,
      json: `{ "type": "${label}", ${rest} }`,
      detail: lookUp(NESTED_TYPES, label),
    })),
  ];
}

function type(meaning: string): Descriptor<Facts> {
  return {
    json: "string",
    meaning,
    explain: byStem(TYPES),
    suggest: typeSuggestions,
    keys({ node }) {
      const object = objectOf(node);
      const kind = object && nestedKind(object);
      return kind === undefined ? { type: KIND } : NESTED_KEYS[kind];
    },
  };
}

function fieldId(meaning: string): Descriptor<Facts> {
  return {
    ...defines(FIELD, meaning),
    suggest({ facts }) {
      const id = String(nextFieldId(facts));
      return [{ label: id, json: id, detail: "The next unused id. Raise last-column-id to match." }];
    },
  };
}

const KIND = text("The kind of nested type.", NESTED_TYPES);

const COLUMN = withHeading(
  record<Facts>(undefined, {
    id: fieldId(
      "The field's identity. Data files know it by this, so it survives a rename and is never reused.",
    ),
    name: text("The field's name, unique among its siblings."),
    required: flag("Whether the field is never null."),
    type: type("The field's type: a name, or an object for a struct, a list or a map."),
    doc: text("A comment for people."),
    "initial-default": since(
      3,
      text("What the field reads as in rows written before it existed. It never changes."),
    ),
    "write-default": since(3, text("What a new row gets when its writer gives no value.")),
  }),
  ({ node }) => ({
    kind: "column",
    name: textAt(node, "name") ?? "?",
    detail: joinDescription(
      textAt(node, "type") ?? textAt(node, "type", "type"),
      `id ${textAt(node, "id") ?? "?"}`,
    ),
  }),
);

const FIELDS = list("The fields, in order.", COLUMN);

const NESTED_KEYS: Readonly<Record<keyof typeof NESTED_TYPES, Descriptors<Facts>>> = {
  struct: { type: KIND, fields: FIELDS },
  list: {
    type: KIND,
    "element-id": fieldId("The field id of the list's elements."),
    element: type("The type of the list's elements."),
    "element-required": flag("Whether no element is null."),
  },
  map: {
    type: KIND,
    "key-id": fieldId("The field id of the map's keys."),
    key: type("The type of the map's keys, which are never null."),
    "value-id": fieldId("The field id of the map's values."),
    value: type("The type of the map's values."),
    "value-required": flag("Whether no value is null."),
  },
};

/** An object with an id. The metadata's `currentKey` names the one in use. */
function identified<Item>(
  kind: IdKind<Item>,
  idKey: string,
  currentKey: string,
  keys: Descriptors<Facts>,
): Descriptor<Facts> {
  return withHeading(record(undefined, keys), ({ node, facts, key }) => {
    const id = textAt(node, idKey);
    const item = kind.itemsOf(facts).get(id ?? "0");
    const isCurrent = key !== undefined || textAt(facts.root, currentKey) === id;
    return {
      kind: "schema",
      name: key ?? `${kind.noun} ${id ?? "?"}`,
      detail: joinDescription(isCurrent && "current", item !== undefined && kind.line(item, facts)),
      // Hundreds of schemas, each with all its columns, would bury the ones in use.
      isLeaf: !isCurrent,
    };
  });
}

export const SCHEMA_OBJECT = identified(SCHEMA, "schema-id", "current-schema-id", {
  type: text("A schema is always a struct.", { struct: NESTED_TYPES.struct }),
  "schema-id": defines(SCHEMA, "The id by which the table and its snapshots name this schema."),
  "identifier-field-ids": list(
    "The fields that together identify a row. Nothing enforces that they do.",
    refersTo(FIELD),
  ),
  fields: FIELDS,
});

const SOURCE_KEYS: Descriptors<Facts> = {
  "source-id": refersTo(FIELD, "The id of the column that the transform reads."),
  "source-ids": since(3, list("The ids of the columns that a transform of several reads.", refersTo(FIELD))),
  transform: {
    ...text("The function that is applied to the source column."),
    explain: byStem(TRANSFORMS),
    suggest({ parent, facts, descriptor }) {
      const source = facts.fields.get(textAt(parent?.node, "source-id") ?? "")?.type;
      return choicesOf(descriptor, TRANSFORMS).filter(
        ({ label }) => !source || canTransform(parseTransform(label), source),
      );
    },
  },
};

export const PARTITION_FIELDS = list(
  "The values by which rows are split among files. With none, the table is unpartitioned.",
  withHeading(
    record<Facts>(undefined, {
      name: text("The partition field's name, as shown in paths and in metadata tables."),
      ...SOURCE_KEYS,
      "field-id": defines(
        PARTITION_FIELD,
        "The partition field's id. These count from 1000, apart from column ids.",
      ),
    }),
    ({ node, facts }) => ({
      kind: "column",
      name: textAt(node, "name") ?? "?",
      detail: termLine(node, facts),
    }),
  ),
);

export const SPEC_OBJECT = identified(SPEC, "spec-id", "default-spec-id", {
  "spec-id": defines(SPEC, "The id by which the table and its manifests name this spec."),
  fields: PARTITION_FIELDS,
});

export const ORDER_OBJECT = identified(ORDER, "order-id", "default-sort-order-id", {
  "order-id": defines(ORDER, "The id by which the table and its files name this order. 0 means unsorted."),
  fields: list(
    "What rows are sorted by, most significant first.",
    record<Facts>(undefined, {
      ...SOURCE_KEYS,
      direction: text("Which way the values run.", { asc: "Smallest first.", desc: "Largest first." }),
      "null-order": text("Where nulls go.", {
        "nulls-first": "Before every value.",
        "nulls-last": "After every value.",
      }),
    }),
  ),
});
