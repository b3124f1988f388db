// The names that Spark gives to columns that have no alias.
import type { Expression } from "../syntax/tree";
import { typeName } from "../values/types";
import { type Context, writtenText } from "./context";

const INFIX = /^([^\w.:[]+|div|and|or)$/;

/** Spark also spells out the arguments that a call left to their defaults, which this does not. */
function printed(context: Context, node: Expression): string {
  if (node.kind === "name") return node.path.at(-1) ?? "";
  if (node.kind === "literal" && ["string", "number", "boolean"].includes(node.form)) return node.text;
  if (node.kind === "literal" && node.form === "null") return "NULL";
  if (node.kind === "star") return "1";
  if (node.kind === "subquery" && node.form === "scalar") return "scalarsubquery()";
  if (node.kind !== "call" || node.over !== undefined || node.isNegated === true || node.name.includes(" "))
    return writtenText(context, node);
  const args = node.args.map((arg) => printed(context, arg));
  if (node.type !== undefined)
    return `${node.name.toUpperCase()}(${args.join()} AS ${typeName(node.type).toUpperCase()})`;
  if (node.name === "||") return `concat(${args.join(", ")})`;
  if (node.name === "[]") return `${args[0] ?? ""}[${args[1] ?? ""}]`;
  if (node.name === ".") return args.join(".");
  if (node.name === ":") return /\w+(?=\W*$)/.exec(args[1] ?? "")?.[0] ?? writtenText(context, node);
  if (INFIX.test(node.name))
    return `(${args.join(` ${node.name === "div" ? "div" : node.name.toUpperCase()} `)})`;
  return `${node.name}(${node.isDistinct === true ? "DISTINCT " : ""}${args.join(", ")})`;
}

export function sparkColumnName(context: Context, node: Expression): string {
  // A column keeps its name through casts.
  let inner = node;
  while (inner.kind === "call" && inner.type !== undefined && inner.args[0] !== undefined)
    inner = inner.args[0];
  return printed(
    context,
    inner.kind === "name" || (inner.kind === "call" && inner.name === ":") ? inner : node,
  );
}
