// The rows of the files that an overwrite or a REPLACE TABLE removes whole. The change itself reads none of them.
import { collect } from "../../base/collections";
import { countText } from "../../base/display";
import { asTableError } from "../../base/errors";
import { type Paged, type Session, countLiveRows, mapped, rowsOfFiles } from "../../engine";
import type { Plan } from "../../model/plan";
import { ANY_ROW } from "../../model/predicate";
import { type Scan, type ScanFile, knownRowCount } from "../../model/scan";
import { type Field, byName, typeText } from "../../model/schema";
import { type WrittenRows, withChangedRows } from "./changed-rows";

/** Opening more files than this, only to count their rows, would take longer than the change. */
const MOST_FILES_COUNTED = 2000;

/** Text in place of the rows says why they cannot be counted, which must not stop their removal. */
export async function removedRows(
  session: Session,
  scan: Scan,
  listFiles: () => readonly ScanFile[] | Promise<readonly ScanFile[]>,
): Promise<Paged | string> {
  try {
    const files = await listFiles();
    const { length } = files.filter((file) => knownRowCount(file) === undefined);
    if (length > MOST_FILES_COUNTED) return `That would mean opening ${countText(length, "file")}.`;
    return rowsOfFiles(session, scan, await countLiveRows(session, scan, files));
  } catch (error) {
    session.signal.throwIfAborted();
    return asTableError(error).message;
  }
}

export function countOf(rows: Paged | string): number | undefined {
  return typeof rows === "string" ? undefined : rows.count;
}

/** For REPLACE TABLE. The columns of `old` that the new table lacks, or has with another type, are shown last. */
export async function withReplacedRows(
  plan: Plan,
  session: Session,
  old: Scan,
  { files, ...rows }: WrittenRows,
): Promise<Plan> {
  // The change itself does not even list the old files.
  if (session.scope.isUnseen === true) return plan;
  const removed = await removedRows(session, old, () => collect(old.files(ANY_ROW, session.signal)));
  const isSame = (left: Field, right: Field): boolean =>
    left.name === right.name && typeText(left.type) === typeText(right.type);
  const gone = old.fields.filter((field) => !rows.fields.some((other) => isSame(field, other)));
  const places = [...rows.fields, ...gone].map((field) =>
    old.fields.findIndex((other) => isSame(field, other)),
  );
  const labelled = gone.map((field) =>
    byName(rows.fields, field.name) === undefined ? field : { ...field, name: `${field.name} (before)` },
  );
  return withChangedRows(plan, session, {
    ...rows,
    fields: [...rows.fields, ...labelled],
    deleted:
      typeof removed === "string"
        ? removed
        : mapped(removed, (cells) => places.map((at) => cells[at] ?? null)),
    // The old rows say nothing of the size of the new ones.
    files: {
      ...files,
      dropped: "all",
      before: { ...files.before, rows: countOf(removed), storedRows: undefined },
    },
  });
}
