// Against CSV injection, an export puts an apostrophe before text that a spreadsheet would run as a formula.

/** In the syntax that JavaScript and DuckDB share. */
const FORMULA_START = String.raw`([\s\p{Z}\p{Cf}\x0b]*[=+\-@＝＋－＠]|[\t\r])`;
const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Matches an escaped formula. Text that already looks like one gets another apostrophe, so removing one is always
 * right.
 */
export const GUARDED_FORMULA = `^'+${FORMULA_START}`;

const NEEDS_GUARD = new RegExp(`^'*${FORMULA_START}`, "u");

export function needsApostrophe(text: string): boolean {
  return NEEDS_GUARD.test(text) && !PLAIN_NUMBER.test(text);
}
