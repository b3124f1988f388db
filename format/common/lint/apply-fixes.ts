// Applies the rules' fixes to a text until none is left.
import { applyChanges } from "../../codec/json/edits";
import type { Fix, TextChange } from "../../model/finding";

export interface LossyFix extends Fix {
  /** Set when the fix gives up rows. See `RepairStep.whyRecoverable`. */
  readonly whyRecoverable?: string;
}

export interface RuleFix extends LossyFix {
  readonly rule: string;
}

/** One fix can uncover the next, as adding a missing comma does, but no chain of real faults is this long. */
const MAX_ROUNDS = 12;

/** Of fixes that overlap, keeps the first. The others come up again in the next round, if they are still needed. */
function compatible(text: string, fixes: readonly RuleFix[]): RuleFix[] {
  const taken = new Uint8Array(text.length + 1);
  const claim = ({ span }: TextChange): Uint8Array => taken.subarray(span.start, span.end + 1);
  return fixes.filter(({ changes }) => {
    if (changes.some((change) => claim(change).includes(1))) return false;
    for (const change of changes) claim(change).fill(1);
    return true;
  });
}

export function applyFixes(
  original: string,
  fixesOf: (text: string) => readonly RuleFix[],
): { readonly text: string; readonly fixes: readonly RuleFix[] } {
  let text = original;
  const rounds: RuleFix[][] = [];
  while (rounds.length < MAX_ROUNDS) {
    const fixes = compatible(text, fixesOf(text));
    if (fixes.length === 0) break;
    text = applyChanges(
      text,
      fixes.flatMap(({ changes }) => changes),
    );
    rounds.push(fixes);
  }
  return { text, fixes: rounds.flat() };
}
