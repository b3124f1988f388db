import { countText, numberText } from "../../../base/display";
import { type Field, childrenOf, fieldById, nameOf, typeText } from "../../../model/schema";
import { NAME_MAPPING_PROPERTY } from "../../metadata/known-properties";
import { lastKnownField } from "../../metadata/metadata";
import { specWithId } from "../../metadata/source";
import { isReadableAs } from "./walk/columns";
import { escaped, fileText, locatedAt, remedyForLoss } from "./walk/site";
import { POSITION_FIELDS } from "./walk/stored-files";
import type { IcebergTableRule, Visit } from "./walk/visit";

export const dataFileMismatch: IcebergTableRule = {
  code: "data-file-mismatch",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "A data or delete file must have a readable footer, hold `record_count` rows, and store each column in a " +
    "type that can be read as the table's. A required column must come from the file, its partition or a default. " +
    "A check of rows also decodes every value, requires text to be UTF-8, and counts the rows of Avro files. " +
    "Files with no field ids in a table with no name mapping are a warning. Columns that have since been dropped may remain.",

  *check(visit) {
    if (visit.kind === "damaged" && (visit.site.role === "data file" || visit.site.role === "delete file")) {
      const { site, problem } = visit;
      yield {
        ...locatedAt(site),
        message: `The ${fileText(site)} cannot be read: ${escaped(problem)}. Queries that reach it fail. ${remedyForLoss(site)}`,
      };
    }
    if (visit.kind !== "footer") return;
    const { site, columns, rowCount } = visit;
    const { recordCount } = visit.entry.file;
    const problem = columns && columnProblem(visit, columns);
    if (rowCount !== undefined && recordCount >= 0 && rowCount !== recordCount) {
      yield {
        ...locatedAt(site),
        message: `The ${fileText(site)} holds ${countText(rowCount, "row")}, but its entry says ${numberText(recordCount)}. Counts from metadata disagree with scans. If it was overwritten, restore it. Otherwise, roll back to a snapshot from before it was written.`,
      };
    } else if (problem !== undefined) {
      yield {
        ...locatedAt(site),
        sharedCause: problem,
        message: `The ${fileText(site)} ${problem}. Queries that read the column fail. If the schema was changed by hand, change it back. Otherwise, roll back to a snapshot from before it was written.`,
      };
    } else if (columns === undefined) {
      yield {
        ...locatedAt(site),
        sharedCause: "no ids",
        severity: "warning",
        message: `The ${fileText(site)} has no field ids, and the table has no name mapping. Engines match the columns of such files by position or by name, or read nulls. Set the table property ${NAME_MAPPING_PROPERTY}.`,
      };
    }
  },
};

/** Struct members go by id, and the parts of a list or map by position. */
function typeProblem(wanted: Field, stored: Field, ancestors: readonly Field[]): string | undefined {
  if (!isReadableAs(stored.type, wanted.type)) {
    const name = nameOf({ field: wanted, ancestors });
    return escaped(
      `stores ${name} as ${typeText(stored.type)}, which cannot be read as ${typeText(wanted.type)}`,
    );
  }
  const storedChildren = childrenOf(stored.type);
  for (const [index, child] of childrenOf(wanted.type).entries()) {
    const match =
      wanted.type.kind === "struct"
        ? storedChildren.find(({ id }) => id === child.id)
        : storedChildren[index];
    const problem = match && typeProblem(child, match, [...ancestors, wanted]);
    if (problem !== undefined) return problem;
  }
  return undefined;
}

function columnProblem(
  { site, entry: { file }, fields }: Visit<"footer">,
  columns: readonly Field[],
): string | undefined {
  const { source } = site.owner;
  const isFromPartition = ({ id }: Field): boolean =>
    specWithId(source, file.specId).fields.some(
      ({ sourceId, transform }) => sourceId === id && transform.kind === "identity",
    );
  const byId = new Map(columns.map((column) => [column.id, column]));

  for (const wanted of file.content === "position-deletes" ? POSITION_FIELDS : fields) {
    const stored = byId.get(wanted.id);
    const problem = stored && typeProblem(wanted, stored, []);
    if (problem !== undefined) return problem;
    if (stored !== undefined || !wanted.required || file.content === "equality-deletes") continue;
    if ((wanted.initialDefault ?? null) === null && !isFromPartition(wanted))
      return `lacks the required column ${escaped(wanted.name)}, which has no default`;
  }
  const keys = file.content === "equality-deletes" ? (file.equalityIds ?? []) : [];
  const absent = keys
    .filter((id) => fieldById(columns, id) === undefined)
    .flatMap((id) => lastKnownField(source.metadata, id) ?? []);
  return absent[0] && `lacks the column ${escaped(nameOf(absent[0]))}, by which it deletes`;
}
