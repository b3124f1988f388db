import { expect } from "vitest";
import { profileOf } from "../../../../../format/features/profile/profile";
import { work } from "../../../../support/tables";

/** The profile, with its columns also by name. */
export async function profile(table, source, at?) {
  const made = await profileOf(await table.open(), { source, at }, work);
  return { ...made, of: Object.fromEntries(made.columns.map((column) => [column.name, column])) };
}

/** Orders two cells of a type. A decimal's cells all have the same scale. */
function compare(left, right, type) {
  if (type === "string") return Buffer.compare(Buffer.from(left), Buffer.from(right));
  const valueOf = /^(long|decimal)/.test(type)
    ? (cell) => BigInt(String(cell).replace(".", ""))
    : /^(float|double)/.test(type)
      ? Number
      : (cell) => cell;
  return valueOf(left) < valueOf(right) ? -1 : Number(valueOf(left) > valueOf(right));
}

export function expectTrueOf(figure, truth, label, type = "int") {
  const about = `${label} is ${JSON.stringify(truth)}, and the profile says ${JSON.stringify(figure)}`;
  if (figure?.exact !== undefined) expect(figure.exact, about).toBe(truth);
  // A bound on no values at all is true.
  if (truth === null) return;
  if (figure?.atLeast !== undefined) expect(compare(figure.atLeast, truth, type), about).toBeLessThan(1);
  if (figure?.atMost !== undefined) expect(compare(figure.atMost, truth, type), about).toBeGreaterThan(-1);
}

/** Nothing that statistics give as exact, or as a bound, may contradict the rows. */
export function expectAgreement(fromStatistics, fromRows) {
  expectTrueOf(fromStatistics.rows, fromRows.rows.exact, "rows");
  for (const column of fromStatistics.columns) {
    const { name, type, histogram } = column;
    for (const key of ["nulls", "nans", "distinct", "min", "max"]) {
      const truth = fromRows.of[name][key]?.exact;
      if (truth !== undefined)
        expectTrueOf(column[key], truth, `${name} ${key}`, key[0] === "m" ? type : "int");
    }
    if (histogram?.isEstimate === false) expect(histogram, name).toEqual(fromRows.of[name].histogram);
  }
}
