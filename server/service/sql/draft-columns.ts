// A table's columns after an operation, found without planning it.
import * as edits from "../../../format/common/schema/edits";
import type { Operation } from "../../../format/model/operation";
import { evolvesSchema } from "../../../format/model/operation-traits";
import { type Field, findField } from "../../../format/model/schema";

/** Undefined when a query or another version decides them. */
export function fieldsAfter(
  before: readonly Field[] | undefined,
  operation: Operation,
  nextId: () => number,
): readonly Field[] | undefined {
  const numbered = (fields: readonly Field[]): Field[] => edits.withFreshIds(fields, nextId);
  if (operation.kind === "create-table" || operation.kind === "replace-table") {
    if (operation.columns.length > 0) return numbered(operation.columns.map(edits.fieldFromDefinition));
    return operation.onlyRepartitions === true ? before : undefined;
  }
  if (before === undefined) return undefined;
  switch (operation.kind) {
    case "add-columns":
      return operation.columns.reduce((fields, column) => {
        const [field] = numbered([edits.fieldFromDefinition(column)]);
        return field ? edits.addField(fields, edits.parentFor(fields, column.path)?.field, field) : fields;
      }, before);
    case "rename-column":
      return edits.renameField(before, findField(before, operation.column), operation.name);
    case "drop-columns":
      return operation.columns.reduce(
        (fields, path) => edits.dropField(fields, findField(fields, path)),
        before,
      );
    case "insert":
    case "merge":
      return evolvesSchema(operation) ? undefined : before;
    case "roll-back":
    case "repair":
      return undefined;
    default:
      return before;
  }
}
