// A CSV export puts an apostrophe before text that a spreadsheet would work out, and so might be made to run.

/** In the syntax that JavaScript and DuckDB share. */
const FORMULA_START = String.raw`([\s\p{Z}\p{Cf}\x0b]*[=+\-@＝＋－＠]|[\t\r])`;
const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** What an export makes of a formula. Text that looks so already gets one more apostrophe, so that one can always go. */
export const GUARDED_FORMULA = `^'+${FORMULA_START}`;

const NEEDS_GUARD = new RegExp(`^'*${FORMULA_START}`, "u");

export function needsApostrophe(text: string): boolean {
  return NEEDS_GUARD.test(text) && !PLAIN_NUMBER.test(text);
}
