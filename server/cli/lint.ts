// lakescope lint
import path from "node:path";
import { countText } from "../../format/display";
import type { Storage } from "../../format/storage/storage";
import { lintPaths } from "../tables/lint";
import { EXIT, printJsonLine, printLines } from "./terminal";

function shownPath(location: string): string {
  const relative = path.relative(process.cwd(), location);
  return relative.startsWith("..") ? location : relative;
}

export async function runLint(
  storage: Storage,
  paths: readonly string[],
  options: { readonly json?: boolean },
  signal: AbortSignal,
): Promise<number> {
  const { findings, fileCount, notChecked } = await lintPaths(storage, paths, signal);
  const count = (severity: string): number =>
    findings.filter((finding) => finding.severity === severity).length;
  if (options.json === true) {
    printJsonLine({ findings, ...(notChecked.length === 0 ? {} : { notChecked }) });
  } else {
    printLines([
      ...findings.map(
        (finding) =>
          `${shownPath(finding.path)}:${finding.line}:${finding.column}: ${finding.severity}: ${finding.message} [${finding.rule}]`,
      ),
      ...notChecked.map(
        (table) => `${shownPath(table)}: not checked, because there are no rules for its format.`,
      ),
      `${countText(count("error"), "error")} and ${countText(count("warning"), "warning")} in ${countText(fileCount, "file")}.`,
    ]);
  }
  return count("error") > 0 ? EXIT.lintErrors : EXIT.done;
}
