// What Spark cannot judge about patterns: that none takes long, and that the unknown is refused by name.
import { expect, test } from "vitest";
import { runQuery } from "../../../format/engine";

const { signal } = new AbortController();
const inSpark = async (expression) =>
  (await runQuery(undefined, `SELECT ${expression}`, signal, undefined, { dialect: "spark" })).rows[0][0];

test.each([
  "repeat('a', 100000) RLIKE '^(a+)+b'",
  "repeat('a', 100000) LIKE '%a_%a_%a_%a_%a_%a_%b'",
  "repeat('a', 100000) RLIKE '^.*+(?<=b)'",
])("%s is answered without backtracking for long", async (expression) => {
  expect(await inSpark(expression)).toBe(false);
});

test.each([
  ["repeat('a', 60) RLIKE '^(a+)+(?=b)'", "so much backtracking"],
  ["repeat('ab', 50000) RLIKE '^(ab)*(?=c)'", "so many rounds of a group"],
  ["'a' RLIKE repeat('(', 5000)", "more than 50 levels of brackets"],
  ["'a' RLIKE repeat('[', 5000)", "more than 50 levels of brackets"],
  ["'a' RLIKE repeat('a', 30000)", "more than 20,000 characters"],
  ["'a' RLIKE '(?x)a b'", "the flag x"],
  ["'a' RLIKE '(?iu)é'", "the flag u"],
  [String.raw`'a' RLIKE r'\R'`, String.raw`\R in the regular expression`],
  [String.raw`'a' RLIKE r'\p{InGreek}'`, "InGreek"],
  ["'a' RLIKE '(?<=a+)b'", "a look-behind of unknown length"],
  ["regexp_extract('abab', '(?:(a)b)*ab', 1)", "group 1, which is inside a repeat"],
])("%s is refused", async (expression, what) => {
  await expect(inSpark(expression)).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining(what),
  });
});

test.each([
  ["'a' RLIKE '(a'", "does not close a bracket"],
  ["split('a', '*')", "has a * that repeats nothing"],
  [String.raw`'a' LIKE r'\a'`, "is not followed by _, % or itself"],
])("%s is a mistake", async (expression, problem) => {
  await expect(inSpark(expression)).rejects.toMatchObject({
    code: "invalid",
    message: expect.stringContaining(problem),
  });
});
