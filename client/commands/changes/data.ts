// Changes that add, update and delete rows.
import {
  type ColumnChoices,
  type MergeClause,
  type Operation,
  type OperationOf,
  fileQuery,
  quoteIfNeeded,
} from "../../../server/protocol";
import { ask, pick } from "../../prompts/ask";
import { columnChoice, columnsUnder, findColumn, type ColumnArgument } from "../../prompts/column";
import { sourcePath } from "../../prompts/source";
import { askCondition, checkingChange } from "../../prompts/sql";
import type { ChangeCommand, ChangeContext } from "../command";

type Assignment = OperationOf<"update">["assignments"][number];

export const insertRows = writeRows("insert", "Insert Rows", "VALUES or a query");
export const overwriteRows = writeRows(
  "overwrite",
  "Overwrite Rows",
  "VALUES or a query to replace every row",
);

export const upsertRows = writeRows(
  "upsert",
  "Upsert Rows",
  "VALUES or a query to replace the rows of the same keys",
);

export const importFile: ChangeCommand<{ readonly location?: string; readonly mergeSchema?: boolean }> = {
  title: "Import File",
  kind: "insert",
  offeredOn: ["table"],
  build: async ({ title }, args) => ({
    kind: "insert",
    source: fileQuery(await sourcePath(title, "file", args, args.location)),
    mergeSchema: args.mergeSchema,
  }),
};

export const addFiles: ChangeCommand<{ readonly location?: string }> = {
  title: "Add Parquet Files",
  kind: "add-files",
  offeredOn: ["table"],
  build: async ({ title }, args) => ({
    kind: "add-files",
    source: await sourcePath(title, "folder", args, args.location),
  }),
};

const UPDATE_MATCHES: MergeClause = { when: "matched", action: "update" };
const INSERT_OTHERS: MergeClause = { when: "not-matched", action: "insert" };
const DELETE_MATCHES: MergeClause = { when: "matched", action: "delete" };
const MERGES: readonly { label: string; value: readonly MergeClause[] }[] = [
  { label: "Update the matches, and insert the other rows", value: [UPDATE_MATCHES, INSERT_OTHERS] },
  { label: "Only insert the rows that match none", value: [INSERT_OTHERS] },
  { label: "Only update the matches", value: [UPDATE_MATCHES] },
  { label: "Delete the matches", value: [DELETE_MATCHES] },
];

export const mergeRows: ChangeCommand<Partial<Pick<OperationOf<"merge">, "source" | "on" | "clauses">>> = {
  title: "Merge Rows",
  kind: "merge",
  offeredOn: ["table"],
  async build(context, { source, on, clauses }) {
    const { choices, title } = context;
    // Deleting asks nothing of the source's columns, so it suits a check before the clauses are chosen.
    const merging = (
      from: string,
      condition: string,
      does: readonly MergeClause[] = [DELETE_MATCHES],
    ): Operation => ({
      kind: "merge",
      source: `${from} AS s`,
      on: condition,
      clauses: does,
    });
    const from =
      source ??
      (await ask({
        title,
        prompt: "The rows to merge in: a table, a file, or a query in brackets",
        example: "sales.customers   or   '/data/changes.csv'   or   (SELECT …)",
        check: checkingChange(context, (text) => merging(text, "TRUE")),
      }));
    const key = quoteIfNeeded(choices.columns[0]?.path[0] ?? "id");
    on ??= await ask({
      title,
      prompt: "When a row of the table, t, matches one of the source, s",
      value: `t.${key} = s.${key}`,
      check: checkingChange(context, (text) => merging(from, text)),
    });
    clauses ??= await pick({ title, prompt: "Choose what to do", choices: MERGES });
    return merging(from, on, clauses);
  },
};

// Delete and update always send a condition, so that only an explicit TRUE changes every row.

export const deleteRows: ChangeCommand<{ readonly where?: string }> = {
  title: "Delete Rows",
  kind: "delete",
  offeredOn: ["table"],
  async build(context, { where }) {
    const check = checkingChange(context, (text) => ({ kind: "delete", where: text }));
    const prompt = "Delete the rows where this holds. TRUE means every row";
    where ??= await askCondition(context.title, prompt, context.choices, check);
    return { kind: "delete", where };
  },
};

export const updateRows: ChangeCommand<{
  readonly assignments?: readonly { readonly column: ColumnArgument; readonly value: string }[];
  readonly where?: string;
}> = {
  title: "Update Rows",
  kind: "update",
  offeredOn: ["table"],
  async build(context, { assignments: given, where }) {
    const { choices, title } = context;
    const assignments =
      given?.map(({ column, value }) => ({ column: findColumn(choices, column).path, value })) ??
      (await askAssignments(context));
    const check = checkingChange(context, (text) => ({ kind: "update", assignments, where: text }));
    where ??= await askCondition(
      title,
      "Update the rows where this holds. TRUE means every row",
      choices,
      check,
    );
    return { kind: "update", assignments, where };
  },
};

function writeRows(
  kind: "insert" | "overwrite" | "upsert",
  commandTitle: string,
  wanted: string,
): ChangeCommand<{ readonly source?: string; readonly columns?: readonly string[] }> {
  return {
    title: commandTitle,
    kind,
    offeredOn: ["table"],
    async build(context, { source, columns }) {
      const { choices, title } = context;
      const expected =
        columns ?? columnsUnder(choices, []).map(({ path, type }) => `${path.join(".")} ${type}`);
      source ??= await ask({
        title,
        prompt: `${wanted}, giving ${expected.join(", ")}`,
        example: "VALUES (1, 'a'), (2, 'b')   or   SELECT … FROM t",
        check: checkingChange(context, (text) => ({ kind, source: text, columns })),
      });
      return { kind, source, columns };
    },
  };
}

async function askAssignments(context: ChangeContext): Promise<Assignment[]> {
  const { choices, title } = context;
  // What is inside a list or a map has many values in a row, so it cannot be set alone.
  const settable = (parent: readonly string[]): ColumnChoices[] =>
    columnsUnder(choices, parent).flatMap((column) => [
      column,
      ...(column.isStruct ? settable(column.path) : []),
    ]);
  let left = settable([]);
  const assignments: Assignment[] = [];
  while (left.length > 0) {
    const description = assignments.map(({ column, value }) => `${column.join(".")} = ${value}`).join(", ");
    const done = { value: undefined, label: "Done", description, icon: "check" };
    const column = await pick<ColumnChoices | undefined>({
      title,
      prompt:
        assignments.length === 0 ? "Choose the column to set" : "Finish, or choose another column to set",
      choices: [...(assignments.length === 0 ? [] : [done]), ...left.map(columnChoice)],
    });
    if (column === undefined) break;
    const value = await ask({
      title,
      prompt: `The new value of ${column.path.join(".")} (${column.type})`,
      example: "A SQL expression, which may use the row's old values",
      check: checkingChange(context, (text) => ({
        kind: "update",
        assignments: [{ column: column.path, value: text }],
      })),
    });
    assignments.push({ column: column.path, value });
    left = left.filter(({ path }) => !overlap(path, column.path));
  }
  return assignments;
}

/** Whether one path is the other, or lies inside it. */
function overlap(left: readonly string[], right: readonly string[]): boolean {
  return left.slice(0, right.length).every((name, index) => name === right[index]);
}
