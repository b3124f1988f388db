// One commit or compacted log, read for a replay and checked by the document rules.
import { asObject, parseJson } from "../../../base/json";
import { decodeText } from "../../../codec/text";
import { DecodeError, TableError, problemOf } from "../../../base/errors";
import { type Finding, runRules } from "../../../model/finding";
import { fileName } from "../../../storage/location";
import type { Log } from "../../log/replay";
import { actionInvalid } from "../actions/delta-action-invalid";
import {
  type DeltaRule,
  type LogDocument,
  encodingOf,
  isValidObject,
  readLogDocument,
} from "../document/document";
import { type Entry, entriesOf } from "./state";

interface CommitFinding extends Finding {
  /** `protocol` or `metaData`, for a finding in such an action. A later action of that kind makes it obsolete. */
  readonly actionKind?: string;
}

export interface CheckedCommit {
  readonly location: string;
  readonly findings: readonly CommitFinding[];
  readonly entries: readonly Entry[];
  /** False when damage hides some of what it did. */
  readonly isComplete: boolean;
}

/** Bytes that cannot be decoded are left to the rules, which name the cause. */
export function decodedText(bytes: Buffer): string {
  try {
    return decodeText(bytes);
  } catch (error) {
    if (!(error instanceof DecodeError)) throw error;
    return bytes.toString("utf8", 0, 4);
  }
}

function withActionKinds(findings: readonly Finding[], { actions, lines }: LogDocument): CommitFinding[] {
  const definitions = actions.filter(({ kind, line }) => {
    const tree = lines[line];
    return (kind === "metaData" || kind === "protocol") && tree !== undefined && isValidObject(tree);
  });
  return findings.map((finding) => {
    const { start } = finding.span;
    const action = definitions.find(({ body }) => (body.key ?? body).start <= start && start < body.end);
    return { ...finding, actionKind: action?.kind };
  });
}

/** Damage is a finding, and never throws. */
export async function checkCommit(
  { storage, root }: Log,
  location: string,
  rules: readonly DeltaRule[],
): Promise<CheckedCommit> {
  const bytes = await storage.read(location);
  const document = readLogDocument(decodedText(bytes), fileName(location), encodingOf(bytes));
  const findings = withActionKinds(runRules(rules, document), document);
  let isComplete =
    document.layout !== "binary" &&
    document.actions.every(({ kind, body }) => body.kind === "object" || kind === "commitInfo");
  const entries = document.lines.flatMap((tree, line) => {
    const { start, end } = tree.root;
    try {
      if (isValidObject(tree))
        return entriesOf(root, location, asObject(parseJson(document.text.slice(start, end)), "it"), line);
    } catch (error) {
      const problem =
        error instanceof TableError && error.code === "corrupt" ? error.message : problemOf(error, location);
      if (
        isComplete &&
        !findings.some(({ severity, actionKind }) => severity === "error" && actionKind === undefined)
      ) {
        const message = `This action cannot be read: ${problem}. Engines may refuse the table. Restore the line.`;
        findings.push({ rule: actionInvalid.code, severity: "error", span: { start, end }, message });
      }
    }
    isComplete = false;
    return [];
  });
  return { location, findings, entries, isComplete };
}
