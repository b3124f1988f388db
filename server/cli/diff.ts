// lakescope diff
import { bytesText, countText, listText } from "../../format/base/display";
import type { DefinitionChange, Diff, FileTally } from "../../format/common/diff/types";
import { diffOf } from "../../format/features/history/diff";
import type { Work } from "../../format/model/work";
import { splitColumnNames } from "../../format/sql/statements/procedures";
import type { DialectParams } from "../protocol";
import type { TableService } from "../service/service";
import { type JsonOption, selectorOf } from "./arguments";
import { countsText, rowLines, rowsJson } from "./changed-rows";
import { printJsonLine, printLines } from "./terminal";

export interface DiffOptions extends JsonOption, DialectParams {
  readonly key?: string;
  readonly where?: string;
  readonly limit?: number;
}

const [ROWS_IN_TEXT, ROWS_IN_JSON] = [50, 100_000];

function definitionLine({ subject, name, before, after }: DefinitionChange): string {
  const marker = before === undefined ? "+" : after === undefined ? "-" : "~";
  const values = [before, after].filter((value) => value !== undefined).join(" → ");
  return `${marker} ${subject === "setting" ? name : `${subject} ${name}`}: ${values}`;
}

function fileTotalsText({ dataFiles, deleteFiles, bytes }: FileTally, verb: string): string[] {
  const kinds = [
    ...(dataFiles > 0 ? [countText(dataFiles, "data file")] : []),
    ...(deleteFiles > 0 ? [countText(deleteFiles, "delete file")] : []),
  ];
  return kinds.length === 0 ? [] : [`${kinds.join(" and ")} ${verb} (${bytesText(bytes)})`];
}

function diffLines(diff: Diff): string[] {
  const { from, to, files, key, inserted, deleted } = diff;
  const totals = [...fileTotalsText(files.added, "added"), ...fileTotalsText(files.removed, "removed")];
  const hint = key.length === 0 && inserted > 0 && deleted > 0 ? " To pair updates, give --key." : "";
  return [
    from === undefined ? `Up to ${to ?? "the empty table"}` : `From ${from} to ${to ?? "the empty table"}`,
    ...diff.definition.map(definitionLine),
    `Files: ${totals.join(", ") || "no change"}.`,
    `Rows${key.length === 0 ? "" : `, by ${listText(key)}`}: ${countsText(diff)}.${hint}`,
    ...diff.warnings.map((warning) => `Warning: ${warning}`),
    ...(diff.rows.length === 0 ? [] : ["", ...rowLines(diff.columns, diff)]),
  ];
}

/** With one version, it shows that commit's own change. */
export async function runDiff(
  service: TableService,
  given: string,
  [from, to]: readonly [string, string | undefined],
  { key, where, json = false, limit = json ? ROWS_IN_JSON : ROWS_IN_TEXT }: DiffOptions,
  work: Work,
): Promise<void> {
  const range = { from: selectorOf(from), includesFrom: to === undefined, to: selectorOf(to ?? from) };
  const table = await service.open(given);
  const diff = await diffOf(table, range, { key: splitColumnNames(key), where, limit }, work);
  if (json) printJsonLine({ ...diff, ...rowsJson(diff.columns, diff) });
  else printLines(diffLines(diff));
}
