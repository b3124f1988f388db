import { removeEdit, replaceEdit } from "../../../codec/json/edits";
import { type JsonNode, type ScalarNode, intOf, isLong, valueSpan } from "../../../codec/json/node";
import { type Fix, type Problem, quoted } from "../../../model/finding";
import type { IcebergRule } from "../document/document";
import { type Shape, walkShapes } from "../document/shape";
import { columns, field, snapshot, snapshots, table } from "../document/examples";

export const fieldTypeInvalid: IcebergRule = {
  code: "field-type-invalid",
  severity: "error",
  explanation:
    "Java, the library behind Spark, Trino and Flink, converts nothing. An integer must be bare, with no " +
    "fraction or exponent, and fit its 32 or 64 bits. Values in `properties` and `summary` must be strings. " +
    "Several optional keys, such as `parent-snapshot-id` and `refs`, may be left out but may not be null.",

  check(document) {
    const problems: Problem[] = [];
    walkShapes(document, (node, shape, name) => {
      // A bracket that was never closed may not have been meant at all.
      if (node.kind === "damaged" || ("complete" in node && !node.complete) || fits(node, shape)) return;
      const subject = `${node.key === undefined ? "An entry of " : ""}${quoted(name)}`;
      const { found, remedy } = diagnose(node, shape);
      problems.push({
        span: valueSpan(node),
        message: `${subject} must be ${EXPECTED[shape.kind]}, not ${found}. Java-based engines refuse to load the table. ${remedy}`,
        fix: fixOf(document.text, node, shape, name),
      });
    });
    return problems;
  },

  cases: {
    "flags a quoted integer": table(2, `"current-snapshot-id": «"7"»`),
    "flags a fraction and an exponent": table(2, `"last-column-id": «3.0»`, `"last-updated-ms": «1e12»`),
    "flags an int that overflows": table(2, `"last-column-id": «2147483648»`),
    "flags a long that overflows": table(2, snapshots(snapshot("«9223372036854775808»"))),
    "flags the wrong JSON type": table(2, `"location": «7»`, `"snapshots": «{}»`, `"schemas": [«[]»]`),
    "flags the wrong type in a field": columns(2, field(1, "a", "«7»", '"required": «"true"»')),
    "flags a property that is not a string": table(2, `"properties": {"gc.enabled": «true», "a": «null»}`),
    "flags a count that is not a string": table(
      2,
      snapshots(snapshot(1, `"summary": {"added-records": «3»}`)),
    ),
    "flags a null for a required key": table(2, `"table-uuid": «null»`),
    "flags the nulls that Java rejects in a snapshot": table(
      2,
      snapshots(snapshot(1, `"parent-snapshot-id": «null», "sequence-number": «null», "summary": «null»`)),
    ),
    "flags the nulls that Java rejects in a table": table(
      2,
      ...["properties", "refs", "snapshots", "statistics", "partition-statistics"].map(
        (key) => `"${key}": «null»`,
      ),
    ),
    "accepts the largest integers": table(
      2,
      `"last-column-id": 2147483647, "next-row-id": 9223372036854775807`,
    ),
    "accepts the nulls that Java does": table(
      1,
      `"current-snapshot-id": null, "table-uuid": null`,
      snapshots(snapshot(1, `"schema-id": null, "first-row-id": null`)),
    ),
    "accepts unknown keys": table(2, `"vendor": {"location": 7}, "constructor": 1`),
  },
};

const EXPECTED: Readonly<Record<Shape["kind"], string>> = {
  string: "a string",
  boolean: "true or false",
  int: "a 32-bit integer",
  long: "a 64-bit integer",
  type: "a type's name or a nested type",
  list: "a list",
  map: "an object",
  record: "an object",
};

function fits(node: JsonNode, { kind }: Shape): boolean {
  switch (kind) {
    case "int":
      return intOf(node) !== undefined;
    case "long":
      return isLong(node);
    case "string":
    case "type":
      return node.kind === "string";
    case "boolean":
      return node.kind === "boolean";
    case "list":
      return node.kind === "array";
    case "map":
    case "record":
      return node.kind === "object";
  }
}

function fitsUnquoted(node: ScalarNode, shape: Shape): boolean {
  return fits({ ...node, kind: /^(true|false)$/.test(node.text) ? "boolean" : "number" }, shape);
}

/** For these, null can only mean that there is none. A null `snapshots` may mean that they were lost. */
const ABSENT_WHEN_NULL = [
  "parent-snapshot-id",
  "summary",
  "properties",
  "statistics",
  "partition-statistics",
];

/** The digits of a whole number that has a fraction or an exponent. From 2^53 up, a float may have rounded it. */
function plainDigits(number: string): string | undefined {
  const [, whole = "", fraction = "", exponent = "0"] = /(\d+)(?:\.(\d+))?(?:e(.+))?/i.exec(number) ?? [];
  const afterPoint = (whole + fraction).slice(Math.max(0, whole.length + Number(exponent)));
  return Number.isSafeInteger(Number(number)) && !/[1-9]/.test(afterPoint)
    ? String(Number(number))
    : undefined;
}

function fixOf(text: string, node: JsonNode, shape: Shape, name: string): Fix | undefined {
  if (node.kind === "null" && node.key !== undefined && ABSENT_WHEN_NULL.includes(name))
    return { title: `Remove the null ${quoted(name)}`, changes: [removeEdit(text, node)] };
  if (node.kind === "string" && fitsUnquoted(node, shape)) {
    const bare = shape.kind === "boolean" ? node.text : BigInt(node.text);
    return { title: `Remove the quotes from ${quoted(name)}`, changes: [replaceEdit(node, bare)] };
  }
  if ((node.kind === "number" || node.kind === "boolean") && shape.kind === "string")
    return { title: `Put ${quoted(name)} in quotes`, changes: [replaceEdit(node, `"${node.text}"`)] };
  if (node.kind !== "number") return undefined;
  const digits = plainDigits(node.text);
  return digits !== undefined && fits({ ...node, text: digits }, shape)
    ? { title: `Write ${quoted(name)} in plain digits`, changes: [replaceEdit(node, digits)] }
    : undefined;
}

function diagnose(node: JsonNode, shape: Shape): { found: string; remedy: string } {
  const restore = "Restore the value from an earlier version of the file.";
  if (node.kind === "object") return { found: "an object", remedy: restore };
  if (node.kind === "array") return { found: "a list", remedy: restore };
  if (node.kind === "null")
    return { found: "null", remedy: "Give it a value, or leave it out if it is optional." };
  if (node.kind === "string")
    return { found: "a string", remedy: fitsUnquoted(node, shape) ? "Remove the quotes." : restore };
  if (node.kind === "number" && (shape.kind === "int" || shape.kind === "long")) {
    return /[.eE]/.test(node.text)
      ? {
          found: "a number with a fraction or an exponent",
          remedy: "Write the exact integer in plain digits.",
        }
      : { found: "one this large", remedy: restore };
  }
  return { found: `a ${node.kind}`, remedy: shape.kind === "string" ? "Put it in quotes." : restore };
}
