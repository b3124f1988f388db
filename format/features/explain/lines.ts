// An explanation as plain text.
import { bytesText, countText, filesAndSizeText, numberText } from "../../base/display";
import type { Example, Explanation, MustRead, PruningStep } from "./types";

const EXAMPLES_SHOWN = 3;

function exampleLines(examples: readonly Example[]): string[] {
  return examples
    .slice(0, EXAMPLES_SHOWN)
    .flatMap(({ path, evidence }) => (evidence === "" ? [] : [`      ${evidence}  ${path}`]));
}

function stepLines({ title, before, after, ruledOut }: PruningStep): string[] {
  return [
    `${title}: ${ruledOut.length === 0 ? "nothing ruled out" : `${filesAndSizeText(before)} to ${filesAndSizeText(after)}`}`,
    ...ruledOut.flatMap((each) => [
      `  ${each.term} rules out ${filesAndSizeText(each)}${each.manifests === undefined ? "" : ` in ${countText(each.manifests, "manifest")}`}`,
      ...exampleLines(each.examples),
    ]),
  ];
}

function mustReadLines(group: MustRead): string[] {
  const cause = group.term === undefined ? "" : `, for ${group.term}`;
  return [`  ${filesAndSizeText(group)}${cause}. ${group.message}`, ...exampleLines(group.examples)];
}

export function explanationLines(explanation: Explanation): string[] {
  const { filter, manifests, files, bytes, deletes, terms, steps, mustRead } = explanation;
  const listed = manifests && `${numberText(manifests.read)} of ${countText(manifests.total, "manifest")}, `;
  const unusable = terms.flatMap(({ text, obstacle }) =>
    obstacle === undefined ? [] : [`${text} rules nothing out. ${obstacle}`],
  );
  return [
    `${filter.trim() || "With no filter, a scan"} reads ${listed ?? ""}${numberText(files.read)} of ${countText(files.total, "data file")}, ${bytesText(bytes.read)} of ${bytesText(bytes.total)}.`,
    "",
    ...steps.flatMap(stepLines),
    ...(mustRead.length === 0 ? [] : ["", "Why the rest must be read:", ...mustRead.flatMap(mustReadLines)]),
    ...(deletes.files === 0
      ? []
      : [`  Their deletes take ${filesAndSizeText(deletes)} more. Compaction applies them.`]),
    ...(unusable.length === 0 ? [] : ["", ...unusable]),
  ];
}
