import { numberText } from "../base/display";

/**
 * - `error`: an engine cannot load the table or returns wrong rows, or the next write will corrupt it.
 * - `warning`: off-spec or risky, but engines cope with it or are known to write it.
 * - `info`: housekeeping.
 */
export type Severity = "error" | "warning" | "info";

/** Offsets into a text in UTF-16 code units. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Finding {
  /** The code of the rule that raised it. */
  readonly rule: string;
  readonly severity: Severity;
  readonly span: Span;
  /** What is wrong, what a reader will do about it, and the remedy. */
  readonly message: string;
  readonly fix?: Fix;
}

export interface TextChange {
  readonly span: Span;
  readonly text: string;
}

/** The change to a document that fixes a finding. A rule offers none where it would have to guess. */
export interface Fix {
  /** Imperative, with no full stop: `Raise "last-column-id" to 13`. */
  readonly title: string;
  readonly changes: readonly TextChange[];
  /** What the change loses, or what the user should check. */
  readonly warning?: string;
  /** For the correction of a misspelt word, that word. */
  readonly corrects?: string;
}

/** A finding as a rule yields it. It gives a severity only for a case that is milder than the rule. */
export type Problem = Pick<Finding, "span" | "message" | "fix"> & { readonly severity?: Severity };

/** A rule's description, for docs/rules.md and the settings. */
export interface RuleInfo {
  readonly code: string;
  readonly severity: Severity;
  /** Markdown for the rule reference: what the rule checks, and why that matters. */
  readonly explanation: string;
}

/** A rule that reads only one file's text, and so can run while the user types. */
export interface Rule<Document> extends RuleInfo {
  check(document: Document): Iterable<Problem>;
  /**
   * Test documents, by description. `«…»` marks each finding that the rule must raise, and `«warning:…»` or
   * `«info:…»` a milder one. A case with no mark must raise none.
   */
  readonly cases: Readonly<Record<string, string>>;
}

/** One fault repeated through a long history would otherwise bury every other finding. */
export const MAX_FINDINGS_SHOWN = 100;

/** Every rule's findings, in document order. */
export function runRules<Document>(rules: readonly Rule<Document>[], document: Document): Finding[] {
  return rules
    .flatMap((rule) => findingsOf(rule, document))
    .sort((left, right) => left.span.start - right.span.start);
}

function findingsOf<Document>(rule: Rule<Document>, document: Document): Finding[] {
  const findings = cappedFindings<Finding>();
  for (const { span, severity = rule.severity, ...rest } of rule.check(document)) {
    // A span is often a whole syntax node, which a finding must not keep alive.
    findings.add({ rule: rule.code, severity, span: { start: span.start, end: span.end }, ...rest });
  }
  return findings.all();
}

/** Collects one rule's findings. Each severity has its own cap, so that many warnings cannot hide an error. */
export function cappedFindings<Item extends Pick<Finding, "severity" | "message">>(): {
  add(item: Item): void;
  all(): Item[];
} {
  const groups = new Map<Severity, { shown: Item[]; hidden: number }>();
  return {
    add(item) {
      const group = groups.get(item.severity) ?? { shown: [], hidden: 0 };
      groups.set(item.severity, group);
      if (group.shown.length === MAX_FINDINGS_SHOWN) group.hidden++;
      else group.shown.push(item);
    },
    all: () =>
      [...groups.values()].flatMap(({ shown, hidden }) =>
        shown.map((item) =>
          hidden > 0 && item === shown.at(-1)
            ? { ...item, message: `${item.message} (Not shown: ${numberText(hidden)} more like this.)` }
            : item,
        ),
      ),
  };
}

const LONGEST_QUOTE = 80;

/** A document's own text, made safe to put in a message: short, and on one line. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** Splits one of a rule's cases into its document and the findings that it marks. */
export function readCase(marked: string): { text: string; marks: Omit<Problem, "message">[] } {
  const marks: Omit<Problem, "message">[] = [];
  let removed = 0;
  const text = marked.replace(
    /«(?:(warning|info):)?([^»]*)»/g,
    (whole, severity: Severity | undefined, inner: string, offset: number) => {
      marks.push({ severity, span: { start: offset - removed, end: offset - removed + inner.length } });
      removed += whole.length - inner.length;
      return inner;
    },
  );
  return { text, marks };
}
