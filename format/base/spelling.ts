/** The candidate fewest edits away from the word, if one is within `most`. */
export function nearest(word: string, candidates: readonly string[], most = 2): string | undefined {
  for (let edits = 1; edits <= most; edits++) {
    const match = candidates.find((candidate) => isWithinEdits(word, candidate, edits));
    if (match !== undefined) return match;
  }
  return undefined;
}

/** An edit inserts, deletes or replaces one character. For so few edits, recursion beats dynamic programming. */
export function isWithinEdits(left: string, right: string, edits: number): boolean {
  if (Math.abs(left.length - right.length) > edits) return false;
  if (left === right) return true;
  if (edits === 0) return false;
  let shared = 0;
  while (left[shared] === right[shared]) shared++;
  const matchesAfter = (leftSkip: number, rightSkip: number): boolean =>
    isWithinEdits(left.slice(shared + leftSkip), right.slice(shared + rightSkip), edits - 1);
  return matchesAfter(1, 1) || matchesAfter(1, 0) || matchesAfter(0, 1);
}
