// The list of functions in docs/spark.md, which `node scripts/rules-doc.mjs` writes.
import { FUNCTIONS } from "./functions";
import { BUILT_IN_NAMES } from "./functions/built-in-names";

const START = "<!-- The list below is generated. -->\n";
const END = "\n<!-- The list above is generated. -->";

/** One line for each first letter. */
function listed(names: readonly string[]): string {
  const letters = [...new Set(names.map((name) => name.charAt(0)))];
  return letters
    .map(
      (letter) =>
        `- ${names
          .filter((name) => name.startsWith(letter))
          .map((name) => `\`${name}\``)
          .join(" ")}`,
    )
    .join("\n");
}

/** The page, with its list brought up to date. */
export function withFunctionList(page: string): string {
  const names = [...FUNCTIONS.keys()]
    .filter((name) => BUILT_IN_NAMES.has(name) || name.startsWith("system."))
    .sort();
  const builtIn = names.filter((name) => BUILT_IN_NAMES.has(name)).length;
  const list = `Lakescope evaluates ${builtIn} of Spark's ${BUILT_IN_NAMES.size} functions, and Iceberg's own:\n\n${listed(names)}\n`;
  return `${page.slice(0, page.indexOf(START))}${START}\n${list}${page.slice(page.indexOf(END))}`;
}
