// The names that Spark gives to columns that have no alias.
import type { Expression } from "../syntax/tree";
import { typeName } from "../values/types";
import { type Context, writtenText } from "./context";

const INFIX = /^([^\w.:[]+|div|and|or)$/;

function casePrinted(parts: readonly string[]): string {
  const arms = parts.map(
    (part, at) => `${at % 2 === 1 ? "THEN" : at === parts.length - 1 ? "ELSE" : "WHEN"} ${part}`,
  );
  return `CASE ${arms.join(" ")} END`;
}

/** The operators and calls that Spark prints in a form of their own. */
const FORMS = new Map<string, (first: string, rest: readonly string[]) => string>([
  ["negative", (value) => `(- ${value})`],
  ["positive", (value) => `(+ ${value})`],
  ["~", (value) => `~${value}`],
  ["not", (value) => `(NOT ${value})`],
  ["is null", (value) => `(${value} IS NULL)`],
  ["<>", (left, [right = ""]) => `(NOT (${left} = ${right}))`],
  ["in", (value, list) => `(${value} IN (${list.join(", ")}))`],
  ["like", (value, [pattern = ""]) => `${value} LIKE ${pattern}`],
  ["if", (condition, results) => `(IF(${condition}, ${results.join(", ")}))`],
  ["case when", (first, rest) => casePrinted([first, ...rest])],
  ["round", (value, [places = "0"]) => `round(${value}, ${places})`],
]);

/** Spark also spells out the arguments that a call left to their defaults, which this mostly does not. */
function printed(context: Context, node: Expression): string {
  if (node.kind === "name") return node.path.at(-1) ?? "";
  if (node.kind === "literal" && ["string", "number", "boolean"].includes(node.form)) return node.text;
  if (node.kind === "literal" && node.form === "null") return "NULL";
  if (node.kind === "star") return "1";
  if (node.kind === "subquery" && node.form === "scalar") return "scalarsubquery()";
  if (node.kind !== "call" || node.over !== undefined) return writtenText(context, node);
  const args = node.args.map((arg) => printed(context, arg));
  const form = FORMS.get(node.name)?.(args[0] ?? "", args.slice(1));
  if (node.isNegated === true && node.name === "is null") return `(${args.join()} IS NOT NULL)`;
  if (form !== undefined) return node.isNegated === true ? `(NOT ${form})` : form;
  if (node.isNegated === true || node.name.includes(" ")) return writtenText(context, node);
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
