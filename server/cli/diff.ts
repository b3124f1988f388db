// lakescope diff
import { bytesText, countText } from "../../format/base/display";
import { asTableError, invalid } from "../../format/base/errors";
import { pairingText } from "../../format/common/diff/pairing-text";
import type { SaveRows } from "../../format/common/diff/rows";
import type { DefinitionChange, Diff, FileTally } from "../../format/common/diff/types";
import { exportQuery, exportTarget } from "../../format/features/export/file";
import { diffOf } from "../../format/features/history/diff";
import { type Side, type TablesDiff, diffOfTables } from "../../format/features/history/diff-tables";
import type { Table } from "../../format/model/table";
import type { Work } from "../../format/model/work";
import { splitColumnNames } from "../../format/sql/statements/procedures";
import type { DialectParams } from "../protocol";
import type { Exported } from "../protocol";
import type { TableService } from "../service/service";
import { type JsonOption, selectorOf } from "./arguments";
import { countsText, rowLines, rowsJson } from "./changed-rows";
import { exportedLines, outputFile } from "./exported";
import { printJsonLine, printLines, recordChange } from "./terminal";

export interface DiffOptions extends JsonOption, DialectParams {
  readonly key?: string;
  readonly where?: string;
  readonly limit?: number;
  readonly at?: string;
  readonly otherAt?: string;
  readonly output?: string;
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

function filesLine({ files }: Diff): string {
  const totals = [...fileTotalsText(files.added, "added"), ...fileTotalsText(files.removed, "removed")];
  return `Files: ${totals.join(", ") || "no change"}.`;
}

function diffLines(diff: Diff | TablesDiff): string[] {
  const { from, to, inserted, deleted } = diff;
  const pairing = pairingText(diff);
  const hint = pairing === undefined && inserted > 0 && deleted > 0 ? " To pair updates, give --key." : "";
  return [
    from === undefined ? `Up to ${to ?? "the empty table"}` : `From ${from} to ${to ?? "the empty table"}`,
    ...diff.definition.map(definitionLine),
    ...("files" in diff ? [filesLine(diff)] : []),
    `Rows${pairing === undefined ? "" : `, ${pairing}`}: ${countsText(diff)}.${hint}`,
    ...diff.warnings.map((warning) => `Warning: ${warning}`),
    ...(diff.rows.length === 0 ? [] : ["", ...rowLines(diff.columns, diff)]),
  ];
}

/** A version comes first, so a branch or a tag hides a folder of its name. */
async function otherTable(service: TableService, table: Table, given: string): Promise<Table | undefined> {
  const isRef = table.refs().some(({ name }) => name === given) || given === "main";
  if (isRef || selectorOf(given).kind !== "ref") return undefined;
  return service.open(given).catch((error: unknown) => {
    // A bare word is more likely a mistyped branch or tag.
    if (asTableError(error).code === "not-found" && !/[/\\]|\..*\./.test(given)) return undefined;
    throw error;
  });
}

/** With one version, it shows that commit's own change. With another table, what would turn this one into that. */
export async function runDiff(
  service: TableService,
  given: string,
  [from, to]: readonly [string, string | undefined],
  { key, where, at, otherAt, output, json = false, limit = json ? ROWS_IN_JSON : ROWS_IN_TEXT }: DiffOptions,
  work: Work,
): Promise<void> {
  const target = output === undefined ? undefined : await exportTarget(outputFile(output));
  const written: (Exported & { file: string })[] = [];
  const save: SaveRows | undefined =
    target &&
    (async (session, sql) => {
      written.push({ file: target.file, ...(await exportQuery(session, sql, target)) });
      recordChange();
    });
  const options = { key: splitColumnNames(key), where, limit: target === undefined ? limit : 0, save };
  const table = await service.open(given);
  const other = to === undefined ? await otherTable(service, table, from) : undefined;
  if (other === undefined && (at ?? otherAt) !== undefined)
    throw invalid("--at and --other-at are for two tables.", "Give one table's versions as <from> and [to].");
  const sideOf = (name: string, source: Table, version?: string): Side =>
    version === undefined
      ? { name, table: source }
      : { name: `${name} at ${version}`, table: source, at: selectorOf(version) };
  const range = { from: selectorOf(from), includesFrom: to === undefined, to: selectorOf(to ?? from) };
  const diff = await (other === undefined
    ? diffOf(table, range, options, work)
    : diffOfTables(sideOf(given, table, at), sideOf(from, other, otherAt), options, work));
  if (json) printJsonLine({ ...diff, ...rowsJson(diff.columns, diff), output: written[0] });
  else printLines([...diffLines(diff), ...written.flatMap(exportedLines)]);
}
