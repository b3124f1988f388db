// Lists of columns and transforms, as partitioning and sorting take.
import type { ColumnChoices, SortFieldDefinition, TableChoices } from "../../server/protocol";
import { pick } from "./ask";
import { pickTransform, termColumns, termText } from "./column";

const DIRECTIONS = [
  { label: "Ascending", description: "nulls first", value: { descending: false, nullsFirst: true } },
  { label: "Descending", description: "nulls last", value: { descending: true, nullsFirst: false } },
  { label: "Ascending", description: "nulls last", value: { descending: false, nullsFirst: false } },
  { label: "Descending", description: "nulls first", value: { descending: true, nullsFirst: true } },
];

async function pickSortField(title: string, column: ColumnChoices): Promise<SortFieldDefinition> {
  const term = await pickTransform(title, column);
  return { ...term, ...(await pick({ title, prompt: "Choose a direction", choices: DIRECTIONS })) };
}

/** `none` is what to call the empty order. Without it, the order cannot be empty. */
export function pickSortOrder(
  title: string,
  choices: TableChoices,
  none: string | undefined,
): Promise<SortFieldDefinition[]> {
  const now = choices.sortOrder || "unsorted";
  return pickFields(title, choices, { now, none, complete: (column) => pickSortField(title, column) });
}

interface FieldList<Field> {
  /** What the table has now. */
  readonly now?: string;
  /** What to call the empty list. Without it, the list cannot be empty. */
  readonly none?: string;
  readonly complete: (column: ColumnChoices) => Promise<Field>;
}

/** Builds a list a field at a time, until the user says that it is done. */
export async function pickFields<Field extends SortFieldDefinition>(
  title: string,
  choices: TableChoices,
  { now, none, complete }: FieldList<Field>,
): Promise<Field[]> {
  const fields: Field[] = [];
  const columns = termColumns(choices).map((choice) => ({ ...choice, section: "Columns" }));
  const empty = none === undefined ? [] : [{ value: undefined, label: none, section: "Other" }];
  for (;;) {
    const chosen = fields.map((field) => termText(field) + (field.descending === true ? " DESC" : ""));
    const done = { value: undefined, label: "Done", description: chosen.join(", "), icon: "check" };
    const firstPrompt = `Choose the first column${now === undefined ? "" : `. Now: ${now}`}`;
    const column = await pick<ColumnChoices | undefined>({
      title,
      prompt: fields.length === 0 ? firstPrompt : "Finish, or choose the next column",
      choices: fields.length === 0 ? [...columns, ...empty] : [done, ...columns],
    });
    if (column === undefined) return fields;
    fields.push(await complete(column));
  }
}
