// Paths into JSON text and variants, such as `$.items[0]['unit price']`.
import { untranslated } from "../values/errors";
import type { JsonNode } from "./parse";
import { bareText, copiedJson } from "./print";

/** A key, an index, or null for every element. */
type Step = string | number | null;

const TEXT_STEP = /\.(?<key>[^.[]+)|\['(?<quoted>[^'?]+)'\]|\[(?<index>\d+)\]|\[\*\]/gy;
const VARIANT_STEP =
  /\.(?<key>[^.[]+)|\[(?<quote>['"])(?<quoted>(?:(?!\k<quote>).)*)\k<quote>\]|\[(?<index>\d+)\]/gsy;

/** Undefined if it is not a path. */
function stepsOf(path: string, pattern: RegExp): Step[] | undefined {
  const found = [...path.slice(1).matchAll(pattern)];
  const isWhole = `$${found.map(([text]) => text).join("")}` === path;
  // Spark skips white space between a path's parts, and so before a key.
  if (isWhole ? /(\.|\[['"])\s/.test(path) : /\s/.test(path))
    throw untranslated(`the path '${path}', with its spaces,`);
  if (/\[\d{10}/.test(path)) throw untranslated(`the path '${path}', with its long index,`);
  if (!isWhole) return undefined;
  return found.map(
    ({ groups: { key, quoted, index } = {} }) =>
      key ?? quoted ?? (index === undefined ? null : Number(index)),
  );
}

export function variantSteps(path: string): (string | number)[] | undefined {
  return stepsOf(path, VARIANT_STEP)?.filter((step) => step !== null);
}

/** Undefined if the path can match nothing. */
export function textSteps(path: string): Step[] | undefined {
  const steps = stepsOf(path, TEXT_STEP);
  if (/\.\*|\['\*'\]/.test(path)) throw untranslated(`the path '${path}', with * for a key,`);
  if (steps !== undefined && steps.indexOf(null) !== steps.lastIndexOf(null))
    throw untranslated(`the path '${path}', with more than one [*],`);
  return steps;
}

/** What `get_json_object` gives. Of repeated keys, the first that leads somewhere counts. */
export function textAt(node: JsonNode, steps: readonly Step[], at = 0, print = bareText): string | undefined {
  const step = steps[at];
  if (step === undefined) return print(node);
  if (typeof step === "string") {
    for (const [key, value] of node.kind === "object" ? node.entries : []) {
      const found = key === step && value.kind !== "null" ? textAt(value, steps, at + 1, print) : undefined;
      if (found !== undefined) return found;
    }
    return undefined;
  }
  if (node.kind !== "array") return undefined;
  if (step !== null) {
    const item = node.items[step];
    return item && textAt(item, steps, at + 1, print);
  }
  const matches = node.items.flatMap((item) => textAt(item, steps, at + 1, copiedJson) ?? []);
  // A single match loses its brackets, except straight after an index.
  const isBare = matches.length === 1 && typeof steps[at - 1] !== "number";
  return matches.length === 0 || isBare ? matches[0] : `[${matches.join(",")}]`;
}
