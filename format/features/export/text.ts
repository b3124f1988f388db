// Writes a result as CSV, TSV, JSON or JSON Lines, without rounding any number.
import { countText } from "../../base/display";
import { type Json, numberDigits, printJson } from "../../base/json";
import { type StreamedResult, jsonBatches, needsApostrophe } from "../../engine";

export type TextFormat = "csv" | "tsv" | "json" | "jsonl";

/** Values of these types may start with a sign, and need no guard against spreadsheet formulas. */
const SIGNED = /^(FLOAT|DOUBLE|DATE|TIMESTAMP.*)$/;
/** An import reads `""` as null in these, since they have no empty value. */
const NEVER_EMPTY = /^(BOOLEAN|.*INT|INTEGER|DECIMAL\([^()]*\)|FLOAT|DOUBLE|DATE|TIME.*|UUID)$/;

export async function writeText(
  result: StreamedResult,
  format: TextFormat,
  write: (text: string) => Promise<void>,
): Promise<{ rowCount: number; warnings: string[] }> {
  const { names, types } = result;
  const delimiter = format === "tsv" ? "\t" : ",";
  let [rowCount, formulas, blanks] = [0, 0, 0];

  function csvCell(cell: Json, isSigned: boolean): string {
    if (cell === null) return "";
    let text =
      typeof cell === "string"
        ? cell
        : Object.is(cell, -0)
          ? "-0.0"
          : (numberDigits(cell) ?? printJson(cell));
    if (typeof cell === "string" && !isSigned && needsApostrophe(text)) {
      formulas++;
      text = `'${text}`;
    }
    // Quotes tell empty text from null. Some spreadsheets split at semicolons, where a formula could then start.
    return /^$|[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  const signed = types.map((type) => SIGNED.test(type.toString()));
  const neverEmpty = types.findIndex((type) => NEVER_EMPTY.test(type.toString()));
  function csvLine(cells: string[]): string {
    // Readers skip a row of only blanks, as they do an empty line.
    if (cells.every((cell) => /^"?\s*"?$/.test(cell) && cell !== '""')) {
      if (neverEmpty >= 0) cells[neverEmpty] = '""';
      else if (rowCount > 0) blanks++;
    }
    return `${cells.join(delimiter) || '""'}\n`;
  }

  function line(row: readonly Json[]): string {
    const isFirst = rowCount++ === 0;
    if (format === "csv" || format === "tsv")
      return csvLine(row.map((cell, index) => csvCell(cell, signed[index] === true)));
    // Written member by member, because an object would put names that are numbers first.
    const object = `{${names.map((name, index) => `${JSON.stringify(name)}:${printJson(row[index] ?? null)}`).join(",")}}`;
    return format === "jsonl" ? `${object}\n` : `${isFirst ? "" : ","}\n${object}`;
  }

  if (format !== "jsonl")
    await write(format === "json" ? "[" : csvLine(names.map((name) => csvCell(name, false))));
  for await (const batch of jsonBatches(result)) await write(batch.map(line).join(""));
  if (format === "json") await write("\n]\n");
  const warnings = [
    formulas > 0 &&
      `An apostrophe was put before ${countText(formulas, "text")} that a spreadsheet would take for a formula. JSON and Parquet keep text as it is.`,
    blanks > 0 &&
      `CSV has no way to write ${countText(blanks, "row")} of only null or blank text so that an import gives it back. JSON and Parquet do.`,
  ];
  return { rowCount, warnings: warnings.filter((warning) => warning !== false) };
}
