import { prependEdit, removeEdit, replaceEdit } from "../../../codec/json/edits";
import { headSpan, isUnset, lacksKey, longOf, objectOf, stringOf } from "../../../codec/json/node";
import { certainSpelling, correctionFix } from "../../../common/lint/corrections";
import { type Fix, type Problem, quoted } from "../../../model/finding";
import type { IcebergDocument, IcebergRule } from "../document/document";
import { REFUSAL, lastLoggedId, makeCurrentFix } from "../document/fixes";
import { NO_SNAPSHOT, type RefEntry, intendedSnapshot, isDangling } from "../document/history";
import { snapshot, snapshots, table } from "../document/examples";

const BRANCH_RETENTION = ["min-snapshots-to-keep", "max-snapshot-age-ms"];

const ref = (name: string, id: string, type: string, more = ""): string =>
  `"${name}": {"snapshot-id": ${id}, "type": ${type}${more && `, ${more}`}}`;
const MAIN = ref("main", "7", '"branch"');
const withRefs = (currentId: number, ...refs: readonly string[]): string =>
  table(
    2,
    `"current-snapshot-id": ${currentId}`,
    `"refs": {${refs.join(", ")}}`,
    snapshots(snapshot(6), snapshot(7)),
  );

export const refInvalid: IcebergRule = {
  code: "ref-invalid",
  severity: "error",
  explanation:
    "A ref is a branch or a tag on a listed snapshot. Its retention values are positive, and only a branch " +
    "keeps snapshots. `main` is a branch, at `current-snapshot-id`. `refs` without `main` while a snapshot " +
    "is current is a warning: a writer that trusts `refs` starts a new history, without the current rows.",

  *check(document) {
    const { root, text, refs, snapshots, currentSnapshotId } = document;
    for (const entry of refs) {
      const { name, snapshotId } = entry;
      yield* settingProblems(entry, text);
      if (snapshotId === undefined) continue;
      if (isDangling(snapshots, snapshotId.value)) {
        // When the current id dangles too, that is the one fault, and its own rule reports it.
        if (name === "main" && snapshotId.value === currentSnapshotId?.value) continue;
        yield {
          span: snapshotId.span,
          message: `The ref ${quoted(name)} names snapshot ${snapshotId.value}, which is not listed, ${REFUSAL}. Point it at a listed snapshot, or remove it.`,
          fix: danglingRefFix(document, entry),
        };
      } else if (name === "main" && differsFromCurrent(document, snapshotId.value)) {
        const current = currentSnapshotId
          ? `the current snapshot is ${currentSnapshotId.value}`
          : "no snapshot is current";
        yield {
          span: snapshotId.span,
          message: `The branch "main" is at snapshot ${snapshotId.value}, but ${current}, ${REFUSAL}. Make it agree with "current-snapshot-id".`,
          fix: fixFromLog(document, snapshotId.value),
        };
      }
    }

    const all = objectOf(root.members.get("refs"));
    const isCurrentListed = currentSnapshotId && !isDangling(snapshots, currentSnapshotId.value);
    if (all && lacksKey(all, "main") && isCurrentListed) {
      yield {
        span: headSpan(all),
        severity: "warning",
        message: `"refs" has no "main", so the next write may start from an empty table. Add it, as a branch at snapshot ${currentSnapshotId.value}.`,
        fix: {
          title: 'Add the branch "main"',
          changes: [
            prependEdit(text, all, `"main": {"snapshot-id": ${currentSnapshotId.value}, "type": "branch"}`),
          ],
        },
      };
    }
  },

  cases: {
    "flags an unlisted snapshot": withRefs(7, MAIN, ref("audit", "«5»", '"tag"')),
    "flags an unknown type": withRefs(7, MAIN, ref("audit", "6", '«"label"»')),
    "flags a retention of 0": withRefs(7, ref("main", "7", '"branch"', '"max-snapshot-age-ms": «0»')),
    "flags a negative age": withRefs(7, MAIN, ref("audit", "6", '"tag"', '"max-ref-age-ms": «-1»')),
    "flags a tag that keeps snapshots": withRefs(
      7,
      MAIN,
      ref("audit", "6", '"tag"', '«"min-snapshots-to-keep"»: 2'),
    ),
    "flags main as a tag": withRefs(7, ref("main", "7", '«"tag"»')),
    "flags main at another snapshot": withRefs(7, ref("main", "«6»", '"branch"')),
    "flags main on an empty table": withRefs(-1, ref("main", "«6»", '"branch"')),
    "warns of no main": table(2, `"current-snapshot-id": 7, «warning:"refs"»: {}`, snapshots(snapshot(7))),
    "accepts a tag that expires": withRefs(7, MAIN, ref("audit", "6", '"tag"', '"max-ref-age-ms": 1')),
    "accepts a branch on an empty table": withRefs(
      -1,
      ref("dev", "6", '"branch"', '"min-snapshots-to-keep": 1'),
    ),
    "accepts no refs": table(2, `"current-snapshot-id": 7`, snapshots(snapshot(7))),
    "leaves a dangling current id to its own rule": withRefs(5, MAIN),
  },
};

function danglingRefFix(document: IcebergDocument, { name, node }: RefEntry): Fix | undefined {
  const { text, snapshots, currentSnapshotId } = document;
  if (name === "main") {
    const current = currentSnapshotId?.value;
    return current !== undefined && snapshots.byId.has(current)
      ? makeCurrentFix(document, current)
      : undefined;
  }
  return {
    title: `Remove the ref ${quoted(name)}`,
    changes: [removeEdit(text, node)],
    warning: `Queries that name ${quoted(name)} will fail until it is created again.`,
  };
}

/** Where `main` and the current id disagree, only the log can say which of them is right. */
function fixFromLog(document: IcebergDocument, mainId: bigint): Fix | undefined {
  const logged = lastLoggedId(document);
  const isBacked = logged === mainId || logged === document.currentSnapshotId?.value;
  return logged !== undefined && isBacked && document.snapshots.byId.has(logged)
    ? makeCurrentFix(document, logged)
    : undefined;
}

function differsFromCurrent(
  { root, snapshots, currentSnapshotId }: IcebergDocument,
  mainId: bigint,
): boolean {
  if (currentSnapshotId === undefined) {
    const key = "current-snapshot-id";
    return isUnset(root, key) || longOf(root.members.get(key))?.value === NO_SNAPSHOT;
  }
  const [main, current] = [mainId, currentSnapshotId.value].map((id) => intendedSnapshot(snapshots, id));
  return main !== undefined && current !== undefined && main !== current;
}

function* settingProblems({ name, node }: RefEntry, text: string): Generator<Problem> {
  const type = stringOf(node.members.get("type"));
  const isTag = type?.value.toLowerCase() === "tag";
  if (type !== undefined && !isTag && type.value.toLowerCase() !== "branch") {
    yield {
      span: type.span,
      message: `${quoted(type.value)} is not a type of ref, ${REFUSAL}. Write "branch" or "tag".`,
      fix: correctionFix(type, name === "main" ? "branch" : certainSpelling(type.value, ["branch", "tag"])),
    };
  } else if (type !== undefined && isTag && name === "main") {
    yield {
      span: type.span,
      message: `"main" is a tag, so engines cannot commit to the table. Write "branch".`,
      fix: { title: 'Make "main" a branch', changes: [replaceEdit(type.span, '"branch"')] },
    };
  }

  for (const key of [...BRANCH_RETENTION, "max-ref-age-ms"]) {
    const setting = node.members.get(key);
    const value = longOf(setting)?.value;
    if (setting === undefined || value === undefined) continue;
    if (isTag && name !== "main" && BRANCH_RETENTION.includes(key)) {
      yield {
        span: headSpan(setting),
        message: `This tag has "${key}", a setting for branches, ${REFUSAL}. Remove it.`,
        fix: { title: `Remove "${key}" from the tag ${quoted(name)}`, changes: [removeEdit(text, setting)] },
      };
    } else if (value <= 0n) {
      yield { span: setting, message: `"${key}" is not above 0, ${REFUSAL}. Raise it, or remove it.` };
    }
  }
}
