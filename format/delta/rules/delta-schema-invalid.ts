import { type JsonNode, headSpan, isWholeObjectList, valueSpan, stringOf } from "../../codec/json/node";
import { parseJsonTree } from "../../codec/json/tree";
import { correctionFix } from "../../common/lint/corrections";
import { misspeltType } from "./document/corrections";
import { type Problem, quoted } from "../../model/finding";
import { MAX_DECIMAL_PRECISION } from "../../model/schema";
import { leafTypeNamed } from "../log/schema";
import { type DeltaRule, bodiesOf, memberOf } from "./document/document";
import { type Column, INNER_TYPES, nestedKindOf, partsOf, spanMapper } from "./document/schema";
import { columns, field, schemaString, struct } from "./document/examples";

const REFUSED = "Engines cannot load the table.";

export const schemaInvalid: DeltaRule = {
  code: "delta-schema-invalid",
  severity: "error",
  explanation:
    "`schemaString` must be the JSON of a struct, in which the fields of each struct have names that differ by " +
    "more than case, and no decimal has over 38 digits. A type that Lakescope does not know is a warning, as " +
    "newer engines add types.",

  *check(document) {
    for (const { members } of bodiesOf(document, "metaData")) {
      const schema = stringOf(members.get("schemaString"));
      if (schema === undefined) continue;
      const outer = spanMapper(document.text, schema.span);
      for (const { span, fix, ...problem } of problemsOf(schema.value)) {
        const changes = fix?.changes.map((change) => ({ ...change, span: outer(change.span) })) ?? [];
        yield { ...problem, span: outer(span), ...(fix && { fix: { ...fix, changes } }) };
      }
    }
  },

  cases: {
    "flags names that differ only in case": columns(field('"id"', '"long"'), field('«"ID"»', '"long"')),
    "flags names in a list's struct": columns(
      field(
        '"a"',
        `{"type":"array","elementType":${struct(field('"é\\n"', '"long"'), field('«"É\\n"»', '"long"'))}}`,
      ),
    ),
    "flags a schema that is not a struct": schemaString('«"long"»'),
    "flags an empty schema string": `{"metaData": {"schemaString": «""»}}`,
    "flags broken JSON once": schemaString('{"type":"struct" «"fields"»:[,]}'),
    "flags a struct with no fields list": schemaString('«{"type":"struct"}»'),
    "flags a field with no type": columns('«{»"name":"a"}'),
    "flags a map with no value type": columns(field('"a"', '«{"type":"map","keyType":"string"}»')),
    "flags a decimal of 39 digits": columns(field('"a"', '«"decimal(39,0)"»')),
    "warns of an unknown type": columns(field('"a"', '«warning:"uint8"»')),
    "accepts void and 38 digits": columns(field('"a"', '"void"'), field('"b"', '"decimal(38,38)"')),
    "accepts one name at two depths": columns(field('"a"', struct(field('"a"', '"long"')))),
  },
};

/** The spans are within the schema's own text. */
function* problemsOf(text: string): Generator<Problem> {
  const { root, faults } = parseJsonTree(text);
  const syntaxError = faults.find(({ kind }) => kind === "syntax");
  if (syntaxError !== undefined) {
    yield {
      span: syntaxError.span,
      message: `The schema is not JSON. ${syntaxError.message} ${REFUSED} Restore the schema.`,
    };
  } else if (nestedKindOf(root) !== "struct") {
    const misspelt = misspeltType(root);
    const fix = misspelt?.spelled === "struct" ? correctionFix(misspelt.written, "struct") : undefined;
    yield {
      span: valueSpan(root),
      message: `The schema is not a struct. ${REFUSED} Restore the schema.`,
      fix,
    };
  } else if (root.kind === "object" && root.complete) {
    const { structs, types } = partsOf(root);
    for (const fields of structs) yield* fieldProblems(fields);
    for (const { node, column } of types) yield* typeProblems(node, column);
  }
}

function* fieldProblems(fields: readonly Column[]): Generator<Problem> {
  const taken = new Set<string>();
  for (const { node, name: path } of fields) {
    const name = stringOf(node.members.get("name"));
    if (name === undefined || !node.members.has("type")) {
      yield { span: headSpan(node), message: `This field lacks a name or a type. ${REFUSED} Restore it.` };
    } else if (taken.has(name.value.toLowerCase())) {
      yield {
        span: name.span,
        message: `The column ${quoted(path)} has the name of an earlier one, ignoring case. Engines refuse the table or confuse the two. Rename one.`,
      };
    }
    if (name !== undefined) taken.add(name.value.toLowerCase());
  }
}

function* typeProblems(type: JsonNode, column: string): Generator<Problem> {
  const span = valueSpan(type);
  const subject = column === "" ? "The schema" : `The type of ${quoted(column)}`;
  const misspelt = misspeltType(type);
  const fix = misspelt && correctionFix(misspelt.written, misspelt.spelled);
  if (type.kind !== "string") {
    const kind = nestedKindOf(type);
    const isComplete =
      kind === "struct"
        ? isWholeObjectList(memberOf(type, "fields"))
        : INNER_TYPES.get(kind)?.every((key) => memberOf(type, key) !== undefined);
    if (isComplete !== true)
      yield {
        span,
        message: `${subject} is not a complete struct, array or map. ${REFUSED} Restore it.`,
        fix,
      };
  } else if (Number(/^decimal\(\s*(\d+)/.exec(type.text)?.[1]) > MAX_DECIMAL_PRECISION) {
    yield {
      span,
      message: `${subject} has over ${MAX_DECIMAL_PRECISION} digits. ${REFUSED} Lower its precision.`,
    };
  } else if (leafTypeNamed(type.text) === undefined) {
    yield {
      span,
      severity: "warning",
      message: `${subject}, ${quoted(type.text)}, is not one of Delta's. Engines that do not know it refuse the table. ${misspelt?.spelled === undefined ? "Check its spelling." : `Did you mean ${quoted(misspelt.spelled)}?`}`,
      fix,
    };
  }
}
