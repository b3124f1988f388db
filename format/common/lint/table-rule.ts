// Rules that look beyond one file's text: at a table's other files, or at its rows.
import { LimitError, type TableError, asTableError, corrupt } from "../../base/errors";
import type { JsonPath } from "../../codec/json/node";
import {
  type Finding,
  type Rule,
  type RuleInfo,
  type Severity,
  type Span,
  cappedFindings,
} from "../../model/finding";
import type { DocumentRef } from "../../model/outline";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";

/** How far a check goes. Only `rows` loads the engine. */
export type Depth = "files" | "rows";

/**
 * Where a finding is shown: in a JSON file that people can open, on the entry that leads to the fault. A `path`
 * holds however the file is formatted; in a file of JSON lines it starts with the index of a line that is not blank.
 * A `span` is for what a document rule found in the stored text.
 */
export type FindingLocation = { readonly file: string } & (
  { readonly path: JsonPath } | { readonly span: Span }
);

/** A file on the way from a finding's location to the faulty file, or another file that is involved. */
export interface RelatedFile {
  readonly location: string;
  /** A few words on its role: `The manifest that lists it`. */
  readonly message: string;
  /** For a JSON file, the entry in it. */
  readonly path?: JsonPath;
  /** For a binary file, how an editor can show it as text. */
  readonly document?: DocumentRef;
}

export interface TableFinding extends Pick<Finding, "rule" | "severity" | "message"> {
  readonly at: FindingLocation;
  readonly related?: readonly RelatedFile[];
}

/** A finding as a rule yields it. It gives a severity only for a case that is milder than the rule. */
export type TableProblem = Omit<TableFinding, "rule" | "severity"> & { readonly severity?: Severity };

export interface TableRule<Subject> extends RuleInfo {
  /** The least depth at which it runs. */
  readonly depth: Depth;
  /** The severities of its milder cases, for the reference. */
  readonly milder?: readonly Severity[];
  check(subject: Subject): Iterable<TableProblem> | AsyncIterable<TableProblem>;
}

/** All that the rest of the product needs from a format's rules. */
export interface Linter {
  readonly documentRules: readonly Rule<never>[];
  readonly tableRules: readonly TableRule<never>[];
  /** Never throws. The file's name may say what it should hold, and its stored bytes how it was saved. */
  lintText(text: string, name: string, stored?: Uint8Array): Finding[];
  /**
   * Every finding about the table's current version, the document rules' included. However damaged the table
   * is, it throws only when it is cancelled, or when the table's folder cannot be listed.
   */
  checkTable(storage: Storage, root: string, depth: Depth, work: Work): Promise<TableFinding[]>;
  /** Where a `FindingLocation`'s path is in a file's text. */
  locator(text: string): (path: JsonPath) => Span;
}

export const notChecked: RuleInfo = {
  code: "not-checked",
  severity: "info",
  explanation:
    "A check could not run: access was denied, or a file is remote, encrypted, or in a form that Lakescope " +
    "cannot read. This is neither a pass nor an error.",
};

/**
 * Classifies a failure to read the rows of a file whose footer is valid. If the file is at fault, it returns an error
 * that starts with the file's location. If storage or a limit of Lakescope's is, it returns undefined: not checked.
 */
export function rowsFault(location: string, error: TableError): TableError | undefined {
  const isLimit = error instanceof LimitError || error.isLimit === true;
  if (isLimit || !["corrupt", "invalid", "unsupported"].includes(error.code)) return undefined;
  return error.message.startsWith(location) ? error : corrupt(location, error.message);
}

/** `what` is a noun phrase, such as `The manifest a.avro`. */
export function notCheckedFinding(at: FindingLocation, what: string, cause: unknown): TableFinding {
  const { code, message, remedy } = asTableError(cause);
  if (code === "cancelled") throw cause;
  return {
    rule: notChecked.code,
    severity: notChecked.severity,
    at,
    message: `${what} was not checked. ${message} ${remedy}`,
  };
}

/** A rule that fails is reported at `fallback` as not checked, and the others still run. */
export async function runTableRules<Subject>(
  rules: readonly TableRule<Subject>[],
  subject: Subject,
  { depth, fallback, signal }: { depth: Depth; fallback: FindingLocation; signal: AbortSignal },
): Promise<TableFinding[]> {
  const results: TableFinding[][] = [];
  for (const rule of rules.filter((each) => depth === "rows" || each.depth === "files")) {
    const findings = cappedFindings<TableFinding>();
    try {
      for await (const { severity = rule.severity, ...rest } of rule.check(subject))
        findings.add({ rule: rule.code, severity, ...rest });
    } catch (error) {
      results.push([notCheckedFinding(fallback, `The rule ${rule.code}`, error)]);
    }
    signal.throwIfAborted();
    results.push(findings.all());
  }
  return results.flat();
}

export function inStoredFile(file: string, { rule, severity, span, message }: Finding): TableFinding {
  return { rule, severity, message, at: { file, span } };
}
