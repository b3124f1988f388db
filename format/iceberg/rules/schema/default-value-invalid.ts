import { type Json, isObject } from "../../../base/json";
import { valueSpan } from "../../../codec/json/node";
import type { Problem } from "../../../model/finding";
import { type DataType, isNested, typeText } from "../../../model/schema";
import { valueFromJson } from "../../metadata/values";
import type { IcebergRule } from "../document/document";
import { REFUSAL } from "../document/fixes";
import { defaultOf, quotedName } from "../document/schemas";
import { columns, field, list, map, struct } from "../document/examples";

const NULL_ONLY = ["unknown", "variant", "geometry", "geography"];

const HEX = "a string of two hex digits for each byte";
const LOCAL_TIME = 'a string such as "2026-03-01T12:00:00"';
const INSTANT = 'a string such as "2026-03-01T12:00:00+00:00"';

const SPELLINGS: Partial<Record<DataType["kind"], string>> = {
  boolean: "true or false",
  int: "a bare 32-bit integer",
  long: "a bare 64-bit integer",
  float: "a bare number",
  double: "a bare number",
  decimal: "a string of digits that fit the precision and scale",
  date: 'a string such as "2026-03-01"',
  time: 'a string such as "12:00:00"',
  timestamp: LOCAL_TIME,
  timestamp_ns: LOCAL_TIME,
  timestamptz: INSTANT,
  timestamptz_ns: INSTANT,
  uuid: "a string of hex digits in groups of 8, 4, 4, 4 and 12",
  fixed: HEX,
  binary: HEX,
  struct: "{}",
  list: "a list of elements",
  map: '{"keys": […], "values": […]}',
};

const defaulted = (type: string, value: string, key = "initial-default"): string =>
  columns(3, field(1, "a", type, `"${key}": ${value}`));
const POINT = struct(field(2, "x", '"int"'));

export const defaultValueInvalid: IcebergRule = {
  code: "default-value-invalid",
  severity: "error",
  explanation:
    "Engines parse `initial-default` and `write-default` as they load a schema, and fail on one that is not a " +
    "value of the field's type. Fields of type `unknown`, `variant`, `geometry` or `geography` default only to " +
    "null. A struct's default other than null or `{}` is a warning, as its fields should carry their own.",

  *check({ text, everySchema }) {
    for (const entry of everySchema.flatMap(({ fields }) => fields.items)) {
      for (const key of ["initial-default", "write-default"] as const) {
        const given = defaultOf(text, entry, key);
        const fault = given && entry.type && faultOf(entry.type, given.json);
        if (given === undefined || fault === undefined) continue;
        yield {
          ...fault,
          span: valueSpan(given.node),
          message: `The "${key}" of ${quotedName(entry)} ${fault.message}`,
        };
      }
    }
  },

  cases: {
    "flags a quoted number": defaulted('"int"', '«"1"»'),
    "flags an int that overflows": defaulted('"int"', "«2147483648»", "write-default"),
    "flags a day that does not exist": defaulted('"date"', '«"2026-02-30"»'),
    "flags a decimal that does not fit": defaulted('"decimal(3, 2)"', '«"12.50"»'),
    "flags a wrong element": defaulted(list(2, '"int"'), '«[1, "b"]»'),
    "flags a struct's default that is not an object": defaulted(POINT, "«1»"),
    ...Object.fromEntries(NULL_ONLY.map((kind) => [`flags any ${kind}`, defaulted(`"${kind}"`, '«"00"»')])),
    "warns of a struct's default with values": defaulted(POINT, '«warning:{"2": 0}»'),
    "accepts an empty struct": defaulted(POINT, "{}"),
    "accepts a null variant": defaulted('"variant"', "null"),
    "accepts the largest long": defaulted('"long"', "9223372036854775807"),
    "accepts an instant": defaulted('"timestamptz"', '"2026-03-01T12:00:00.000001+00:00"'),
    "accepts a map": defaulted(map(2, 3, '"int"'), '{"keys": ["a"], "values": [1]}'),
  },
};

/** The message is the end of a sentence about the default. */
function faultOf(type: DataType, json: Json): Omit<Problem, "span"> | undefined {
  if (NULL_ONLY.includes(type.kind)) {
    return {
      message: `is not null, the only default that the type ${type.kind} allows, ${REFUSAL}. Remove it.`,
    };
  }
  if (valueFromJson(type, json) === undefined) {
    const name = isNested(type) ? type.kind : typeText(type);
    return {
      message: `is not a valid ${name}, ${REFUSAL}. Write it as ${SPELLINGS[type.kind] ?? "a string"}.`,
    };
  }
  if (type.kind !== "struct" || !isObject(json) || Object.keys(json).length === 0) return undefined;
  return {
    severity: "warning",
    message:
      "holds values for the struct's fields, which engines may ignore. Write {}, and give each field its own default.",
  };
}
