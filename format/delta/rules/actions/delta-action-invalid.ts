import { type JsonNode, headSpan, intOf, isUnset, longOf, valueSpan } from "../../../codec/json/node";
import type { JsonFault } from "../../../codec/json/tree";
import type { Fix, Problem } from "../../../model/finding";
import { type DeltaRule, layoutProblem } from "../document/document";
import { add, lines, protocol, remove } from "../document/examples";

const TYPES = {
  "a string": (node: JsonNode) => node.kind === "string",
  "an integer": (node: JsonNode) => longOf(node) !== undefined,
  "a 32-bit integer": (node: JsonNode) => intOf(node) !== undefined,
  "true or false": (node: JsonNode) => node.kind === "boolean",
  "an object": (node: JsonNode) => node.kind === "object",
  "a list of strings": (node: JsonNode) =>
    node.kind === "array" && node.items.every(({ kind }) => kind === "string" || kind === "damaged"),
};

/** A member is required unless it says otherwise. The protocol requires an `expected` one, but most engines cope. */
type Member = readonly [key: string, type: keyof typeof TYPES, need?: "optional" | "expected"];

const PATH: Member = ["path", "a string"];
const VECTOR: Member = ["deletionVector", "an object", "optional"];

const SHAPES: Readonly<Record<string, readonly Member[]>> = {
  add: [
    PATH,
    ["partitionValues", "an object"],
    ["size", "an integer"],
    ["modificationTime", "an integer"],
    ["dataChange", "true or false"],
    VECTOR,
  ],
  remove: [PATH, ["dataChange", "true or false", "expected"], ["size", "an integer", "optional"], VECTOR],
  metaData: [
    ["id", "a string"],
    ["format", "an object"],
    ["partitionColumns", "a list of strings"],
    ["schemaString", "a string", "expected"],
    ["configuration", "an object", "optional"],
  ],
  protocol: [
    ["minReaderVersion", "a 32-bit integer"],
    ["minWriterVersion", "a 32-bit integer"],
    ["readerFeatures", "a list of strings", "optional"],
    ["writerFeatures", "a list of strings", "optional"],
  ],
  txn: [
    ["appId", "a string"],
    ["version", "an integer"],
  ],
  domainMetadata: [["domain", "a string"]],
  sidecar: [PATH],
  deletionVector: [
    ["storageType", "a string"],
    ["pathOrInlineDv", "a string"],
    ["offset", "a 32-bit integer", "optional"],
    ["sizeInBytes", "a 32-bit integer"],
    ["cardinality", "an integer"],
  ],
};

const FILE = `"partitionValues": {}, "modificationTime": 1, "dataChange": true`;
const TXN = `{"txn": {"appId": "a", "version": 1}}`;

export const actionInvalid: DeltaRule = {
  code: "delta-action-invalid",
  severity: "error",
  explanation:
    "A commit is plain UTF-8 with one JSON object on each line, and each action has fields that engines cannot " +
    "do without. delta-rs refuses a byte-order mark, UTF-16 and an array of actions, and Spark refuses " +
    "pretty-printed actions. CRLF, blank lines, and unknown actions and fields are fine. An empty commit, two " +
    "actions in one object, a repeated key, and a missing `schemaString` or `remove.dataChange` are warnings.",

  *check(document) {
    const saving = layoutProblem(document);
    if (saving !== undefined) yield saving;
    for (const { root, faults } of document.lines) {
      if (root.kind === "object") {
        // Anything after a line's first syntax error is likely to be a result of it.
        const syntaxError = faults.findIndex(({ kind }) => kind !== "repeated-key");
        yield* (syntaxError < 0 ? faults : faults.slice(0, syntaxError + 1)).map(problemOf);
      } else {
        yield {
          span: valueSpan(root),
          message:
            "This line is not a JSON object. Engines cannot load the table. Restore the line, or remove it.",
        };
      }
    }
    for (const [index, { kind, body, line }] of document.actions.entries()) {
      if (document.actions[index - 1]?.line === line) {
        yield {
          span: headSpan(body),
          severity: "warning",
          message: `"${kind}" shares its object with another action. Spark may read only one of them. Give each its own line.`,
        };
      }
      yield* shapeProblems(kind, body);
    }
  },

  cases: {
    "flags a missing field": `{«"add"»: {"path": "a.parquet", ${FILE}}}`,
    "flags every missing field of an action once": `{«"add"»: {}}`,
    "flags a null field": `{«"remove"»: {"path": null, "dataChange": true}}`,
    "flags a quoted number": add('"a"', '"size": «"5"»', FILE),
    "flags a fraction": `{"txn": {"appId": "a", "version": «1.5»}}`,
    "flags a txn with no application": `{«"txn"»: {"version": 1}}`,
    "flags a protocol with one version": `{«"protocol"»: {"minReaderVersion": 1}}`,
    "flags features that are not names": protocol(1, 7, '"writerFeatures": «[1]»'),
    "flags metadata with no id": `{«"metaData"»: {"format": {}, "partitionColumns": [], "schemaString": ""}}`,
    "flags a bare deletion vector": remove('"a"', '"dataChange": true', '«"deletionVector"»: {}'),
    "flags an action that is not an object": `{"add": «[]»}`,
    "flags a line that is not an object": lines(TXN, "«7»", "«oops» and more"),
    "flags a line that is cut short once, and reads on": lines(`{"add": {"path": «"a"»`, `{«"txn"»: {}}`),
    "flags a byte-order mark": `«\uFEFF»${TXN}`,
    "flags UTF-16 read as UTF-8": `«{»\0}\0\n\0{\0}\0`,
    "flags pretty-printing once": `«{»\n  "commitInfo": {}\n}\n{\n  "commitInfo": {}\n}`,
    "flags any other spreading once": `«{»"commitInfo": {\n  "a": 1\n}}`,
    "flags actions run together": `«{»"commitInfo": {}}${TXN}`,
    "flags an array once": `«[»\n${TXN},\n${TXN}\n]`,
    "warns of an empty commit": "«warning:»",
    "warns of two actions in one object": `{"commitInfo": {}, «warning:"txn"»: {"appId": "a", "version": 1}}`,
    "warns of a repeated key": `{"commitInfo": {"a": 1, «warning:"a"»: 2}}`,
    "warns of no schema": `{«warning:"metaData"»: {"id": "a", "format": {}, "partitionColumns": []}}`,
    "warns of a remove with no dataChange": `{«warning:"remove"»: {"path": "a"}}`,
    "accepts CRLF and blank lines": `${TXN}\r\n\r\n${TXN}\r\n`,
    "accepts unknown actions and fields": lines(`{"future": 1}`, add('"a"', '"size": 5', FILE, '"x": []')),
    "accepts any commitInfo": `{"commitInfo": "text"}`,
    "accepts null in place of other actions": `{"add": null, "txn": {"appId": "a", "version": 1}}`,
  },
};

function* shapeProblems(name: string, body: JsonNode): Generator<Problem> {
  const members = SHAPES[name];
  if (members === undefined) return;
  if (body.kind !== "object") {
    yield* typeProblems([name, "an object"], body);
    return;
  }
  const absent = members.filter(([key, , need]) => need !== "optional" && isUnset(body, key));
  if (absent.length > 0) {
    const isWarning = absent.every(([, , need]) => need === "expected");
    const effect = isWarning
      ? "The protocol requires it, and some engines fail"
      : "Engines refuse the table or misread it";
    yield {
      span: headSpan(body),
      severity: isWarning ? "warning" : "error",
      message: `"${name}" lacks ${absent.map(([key]) => `"${key}"`).join(", ")}. ${effect}. Restore what is missing.`,
    };
  }
  for (const member of members) {
    const node = body.members.get(member[0]);
    if (node !== undefined && node.kind !== "null")
      yield* member === VECTOR ? shapeProblems(member[0], node) : typeProblems(member, node);
  }
}

function typeProblems([key, type]: Member, node: JsonNode): Problem[] {
  if (node.kind === "damaged" || TYPES[type](node)) return [];
  const fix = unquoting(type, node);
  const message = `"${key}" must be ${type}. Engines refuse the table or misread it. Correct the value.`;
  return [{ span: valueSpan(node), message, ...(fix && { fix }) }];
}

function unquoting(type: Member[1], node: JsonNode): Fix | undefined {
  if (node.kind !== "string") return undefined;
  const { text, start, end } = node;
  const kind = /^(true|false)$/.test(text) ? "boolean" : /^(0|-?[1-9]\d*)$/.test(text) ? "number" : "damaged";
  if (!TYPES[type]({ ...node, kind })) return undefined;
  return { title: "Remove the quotes", changes: [{ span: { start, end }, text }] };
}

function problemOf({ kind, span, message }: JsonFault): Problem {
  if (kind === "too-large")
    return { span, severity: "info", message: `${message} The rest was not checked.` };
  return kind === "syntax"
    ? { span, message: `${message} Engines cannot load the table until this line is valid JSON.` }
    : { span, severity: "warning", message: `${message} Engines keep only one of its values. Remove one.` };
}
