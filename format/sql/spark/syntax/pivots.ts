// PIVOT and UNPIVOT, after a relation.
import { untranslated } from "../values/errors";
import { readMemberValue } from "./calls";
import type { Parser } from "./parser";
import type { Expression, Pivot, Relation, Unpivot } from "./tree";

function ensureOneColumn(parser: Parser, clause: string): void {
  if (parser.sees("(")) throw untranslated(`${clause} with a list of columns in brackets`);
}

/** Reads from IN to the clause's closing bracket. */
function readList(parser: Parser): Expression[] {
  parser.expect("IN");
  const items = parser.bracketed(() => parser.list(() => readMemberValue(parser)));
  parser.expect(")");
  return items;
}

export function readPivot(parser: Parser, input: Relation): Pivot {
  parser.expect("PIVOT (");
  const aggregates = parser.list(() => {
    const aggregate = parser.readExpression();
    const alias = parser.sees("FOR") ? undefined : parser.alias();
    return alias === undefined ? aggregate : { ...aggregate, aliases: [alias] };
  });
  parser.expect("FOR");
  ensureOneColumn(parser, "PIVOT");
  const from = parser.index;
  const key = { kind: "name", path: parser.path(), ...parser.since(from) } as const;
  return { kind: "pivot", input, aggregates, key, values: readList(parser), alias: {} };
}

export function readUnpivot(parser: Parser, input: Relation): Unpivot {
  const from = parser.index++;
  const keepsNulls = !parser.accept("EXCLUDE NULLS") && parser.accept("INCLUDE NULLS");
  parser.expect("(");
  ensureOneColumn(parser, "UNPIVOT");
  const valueName = parser.name();
  parser.expect("FOR");
  const keyName = parser.name();
  const columns = readList(parser);
  const located = parser.since(from);
  return {
    kind: "unpivot",
    input,
    valueName,
    keyName,
    columns,
    keepsNulls,
    alias: { name: parser.alias() },
    ...located,
  };
}
