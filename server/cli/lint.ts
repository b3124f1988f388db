// lakescope lint
import { countText } from "../../format/base/display";
import type { Work } from "../../format/model/work";
import { absoluteLocation, remoteScheme } from "../../format/storage/location";
import { isRepairable } from "../../format/features/lint/table-files";
import type { FileFinding } from "../protocol";
import { type LintResult, lintPaths } from "../service/lint";
import type { TableService } from "../service/service";
import { readSettings, settingsNear, withSeverities } from "../connections/settings";
import { sarifOf } from "./sarif";
import { EXIT, printJsonLine, printLines, displayPath, repairCommand } from "./terminal";

export interface LintOptions {
  readonly deep?: boolean;
  readonly json?: boolean;
  readonly sarif?: boolean;
  readonly config?: string;
}

function findingLines({ path, line, column, severity, message, rule, related = [] }: FileFinding): string[] {
  return [
    `${displayPath(path)}:${line}:${column}: ${severity}: ${message} [${rule}]`,
    ...related.map((file) => {
      const position = file.line === undefined ? "" : `:${file.line}:${file.column ?? 1}`;
      return `  ${displayPath(file.path)}${position}: ${file.message}`;
    }),
  ];
}

/** Findings name Repair Table as the editor does. */
function repairLines({ kind, location, address, findings }: LintResult): string[] {
  return kind === "table" && findings.some((finding) => isRepairable(finding, finding.path))
    ? [`Repair Table is: ${repairCommand(address ?? location)}`]
    : [];
}

function totalsLine(checked: readonly LintResult[], findings: readonly FileFinding[]): string {
  const found = ["error", "warning"].map((level) =>
    countText(findings.filter(({ severity }) => severity === level).length, level),
  );
  const scope = ["table", "file"].flatMap((noun) => {
    const { length } = checked.filter(({ kind }) => kind === noun);
    return length === 0 ? [] : [countText(length, noun)];
  });
  return `${found.join(" and ")} in ${scope.join(" and ")}.`;
}

/** Leaves out what only the editor needs. */
function publicFinding({ entry, related, ...finding }: FileFinding): FileFinding {
  return { ...finding, related: related?.map(({ document, ...file }) => file) };
}

export async function runLint(
  { storage, connections }: TableService,
  paths: readonly string[],
  options: LintOptions,
  work: Work,
): Promise<number> {
  const given =
    options.config === undefined ? undefined : await readSettings(storage, absoluteLocation(options.config));
  const depth = options.deep === true ? "rows" : "files";
  const checked = await lintPaths(storage, paths, depth, work, connections);
  // The paths may name both a table and one of its files, which would repeat that file's findings.
  const distinct = new Map<string, FileFinding>();
  for (const { location, findings } of checked) {
    const own = remoteScheme(location) === undefined ? [location] : [];
    const settings = given ?? (await settingsNear(storage, [...own, absoluteLocation(".")]));
    for (const finding of withSeverities(settings, findings).map(publicFinding))
      distinct.set(JSON.stringify(finding), finding);
  }
  const findings = [...distinct.values()];

  if (options.sarif === true) printJsonLine(sarifOf(findings));
  else if (options.json === true) printJsonLine({ findings });
  else
    printLines([
      ...findings.flatMap(findingLines),
      ...checked.flatMap(repairLines),
      totalsLine(checked, findings),
    ]);
  return findings.some(({ severity }) => severity === "error") ? EXIT.lintErrors : EXIT.done;
}
