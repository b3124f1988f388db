// Keeps DuckDB's reading away from Spark's variant paths, such as `payload:id`, when no dialect is chosen.
import { invalid } from "../../../base/errors";
import type { Call } from "../syntax/tree";
import type { Typed } from "../values/typed";
import { typeName } from "../values/types";
import { type Context, writtenText } from "./context";

const COMPARISON = /^([<>=]+|in|between)$/;

function takesPath({ args }: Call): boolean {
  return args.some((arg) => arg.kind === "call" && arg.name === ":");
}

/** Such a cast has only Spark's meaning, since DuckDB has no paths. */
export function castsVariantPath(node: Call): boolean {
  return ["cast", "try_cast"].includes(node.name) && takesPath(node);
}

/**
 * Neither error is a `NotSparkError`, since DuckDB would then read the text. It would take the column before a colon
 * for an alias, and find the number 1 unequal to '1'.
 */
export function ensureVariantsFit(context: Context, node: Call, first: Typed | undefined): void {
  if (node.name === ":" && first?.type.kind !== "variant") {
    const type = first === undefined ? "" : ` is ${typeName(first.type)}, and`;
    throw invalid(
      `In ${writtenText(context, node)}, what stands before the colon${type} is not a variant.`,
      "For JSON text, write parse_json(column):field. For an alias, write value AS name.",
    );
  }
  if (COMPARISON.test(node.name) && takesPath(node))
    throw invalid(
      `${writtenText(context, node)} compares a variant.`,
      "Cast it first, as in payload:name::string or payload:id::int.",
    );
}
