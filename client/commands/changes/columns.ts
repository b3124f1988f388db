// Schema evolution.
import type { ColumnChoices, ColumnPosition, Operation, OperationOf } from "../../../server/protocol";
import { ask, pick, pickOrAsk } from "../../prompts/ask";
import { columnsUnder, findColumn, type ColumnArgument } from "../../prompts/column";
import type { ChangeCommand, ChangeContext } from "../command";
import { onColumn } from "./on-column";

interface AddColumnArguments {
  /** The struct to add a field to. */
  readonly column?: ColumnArgument;
  readonly name?: string;
  readonly type?: string;
  readonly comment?: string;
  readonly position?: ColumnPosition;
}

export const addColumn: ChangeCommand<AddColumnArguments> = {
  title: "Add Column",
  kind: "add-columns",
  offeredOn: ["table", "schema", "column"],
  suits: ({ isStruct }) => isStruct,
  async build(context, { column, comment, position, ...args }) {
    const { choices, title } = context;
    let parent = column === undefined ? [] : findColumn(choices, column).path;
    if (column === undefined && args.name === undefined) parent = await pickParent(context);
    const name = args.name ?? (await askName(context, parent));
    const types = choices.columnTypes.map((value) => ({ value, label: value }));
    const type =
      args.type ??
      (await pickOrAsk({ title, prompt: `Choose the type of ${name}`, choices: types }, "Another Type…", {
        title,
        prompt: `The type of ${name}, as SQL writes it`,
        example: "DECIMAL(12, 2), ARRAY<STRING>, MAP<STRING, INT> or STRUCT<x: DOUBLE, y: DOUBLE>",
      }));
    return { kind: "add-columns", columns: [{ path: [...parent, name], type, comment, position }] };
  },
};

export const renameColumn = onColumn<{ readonly name?: string }>({
  title: "Rename Column",
  kind: "rename-column",
  suits: ({ isNamed }) => isNamed,
  async build(context, { path }, { name }) {
    name ??= await askName(context, path.slice(0, -1), path.at(-1));
    return { kind: "rename-column", column: path, name };
  },
});

export const dropColumn = onColumn({
  title: "Drop Column",
  kind: "drop-columns",
  suits: ({ canDrop }) => canDrop,
  build: (_context, { path }) => ({ kind: "drop-columns", columns: [path] }),
});

export const moveColumn = onColumn<{ readonly position?: ColumnPosition }>({
  title: "Move Column",
  kind: "alter-column",
  suits: ({ isNamed }) => isNamed,
  async build({ choices, title }, column, { position }) {
    const name = column.path.at(-1) ?? "";
    const names = columnsUnder(choices, column.path.slice(0, -1)).map(({ path }) => path.at(-1) ?? "");
    const index = names.indexOf(name);
    const places = [
      { value: "first" as const, label: "First" },
      ...names.map((after) => ({ value: { after }, label: `After ${after}` })),
    ];
    position ??= await pick<ColumnPosition>({
      title,
      prompt: `Choose where ${name} goes`,
      // The places on either side of the column are where it is already.
      choices: places.filter((_place, at) => at !== index && at !== index + 1),
      whenEmpty: `There is no other column beside ${name}.`,
    });
    return alter(column, { position });
  },
});

export const widenColumn = onColumn<{ readonly type?: string }>({
  title: "Widen Column",
  kind: "alter-column",
  suits: ({ widerTypes }) => widerTypes.length > 0,
  async build({ title }, column, { type }) {
    type ??= await pick({
      title,
      prompt: `Choose a type wider than ${column.type}`,
      choices: column.widerTypes.map((value) => ({ value, label: value })),
      whenEmpty: `No type is wider than ${column.type}.`,
    });
    return alter(column, { type });
  },
});

export const makeColumnOptional = onColumn({
  title: "Make Column Optional",
  kind: "alter-column",
  suits: ({ canMakeOptional }) => canMakeOptional,
  build: (_context, column) => alter(column, { required: false }),
});

export const commentColumn = onColumn<{ readonly comment?: string }>({
  title: "Comment on Column",
  kind: "alter-column",
  suits: ({ isNamed }) => isNamed,
  async build({ title }, column, { comment }) {
    const prompt = `The comment on ${column.path.join(".")}. Leave it empty to have none`;
    comment ??= await ask({ title, prompt, value: column.comment, mayBeEmpty: true });
    return alter(column, { comment });
  },
});

function alter(column: ColumnChoices, change: Partial<OperationOf<"alter-column">>): Operation {
  return { ...change, kind: "alter-column", column: column.path };
}

async function pickParent({ choices, title }: ChangeContext): Promise<readonly string[]> {
  const structs = choices.columns.filter(({ isStruct }) => isStruct);
  if (structs.length === 0) return [];
  const inside = structs.map(({ path }) => ({ value: path, label: `Inside ${path.join(".")}` }));
  return pick({
    title,
    prompt: "Choose where the column goes",
    choices: [{ value: [], label: "Top Level" }, ...inside],
  });
}

async function askName(context: ChangeContext, parent: readonly string[], value?: string): Promise<string> {
  const taken = columnsUnder(context.choices, parent).map(({ path }) => path.at(-1));
  const name = await ask({
    title: context.title,
    prompt: value === undefined ? "The name of the new column" : `The new name of ${value}`,
    value,
    check: (text) => (text !== value && taken.includes(text.trim()) ? "That name is taken." : undefined),
  });
  return name.trim();
}
