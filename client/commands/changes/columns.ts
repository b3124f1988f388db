// Schema evolution.
import type { ColumnChoices, ColumnPosition, Operation, OperationOf } from "../../../server/protocol";
import { ask, pick, pickOrAsk } from "../../prompts/ask";
import { columnChoice, columnsUnder, findColumn, type ColumnArgument } from "../../prompts/column";
import { checkingChange } from "../../prompts/sql";
import type { ChangeCommand, ChangeContext } from "../command";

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
  appliesTo: ({ isStruct }) => isStruct,
  async build(context, { column, comment, position, ...args }) {
    const { choices, title } = context;
    let parent = column === undefined ? [] : findColumn(choices, column).path;
    if (column === undefined && args.name === undefined) parent = await pickParent(context);
    const adding = (name: string, type: string): Operation => ({
      kind: "add-columns",
      columns: [{ path: [...parent, name], type, comment, position }],
    });
    const name = args.name ?? (await askName(context, parent, (text) => adding(text, "STRING")));
    const types = choices.columnTypes.map((value) => ({ value, label: value }));
    const type =
      args.type ??
      (await pickOrAsk(
        { title, prompt: `Choose the type of ${name}`, choices: types, key: "type" },
        "Another Type…",
        {
          title,
          key: "type",
          prompt: `The type of ${name}, as SQL writes it`,
          example: "DECIMAL(12, 2), ARRAY<STRING>, MAP<STRING, INT> or STRUCT<x: DOUBLE, y: DOUBLE>",
          check: checkingChange(context, (text) => adding(name, text)),
        },
      ));
    return adding(name, type);
  },
};

export const renameColumn = onColumn<{ readonly name?: string }>({
  title: "Rename Column",
  kind: "rename-column",
  appliesTo: ({ isNamed }) => isNamed,
  async build(context, { path }, { name }) {
    const renaming = (text: string): Operation => ({ kind: "rename-column", column: path, name: text });
    return renaming(name ?? (await askName(context, path.slice(0, -1), renaming, path.at(-1))));
  },
});

export const dropColumn = onColumn({
  title: "Drop Column",
  kind: "drop-columns",
  appliesTo: ({ canDrop }) => canDrop,
  build: (_context, { path }) => ({ kind: "drop-columns", columns: [path] }),
});

export const moveColumn = onColumn<{ readonly position?: ColumnPosition }>({
  title: "Move Column",
  kind: "alter-column",
  appliesTo: ({ isNamed }) => isNamed,
  async build({ choices, title }, column, { position }) {
    const name = column.path.at(-1) ?? "";
    const names = columnsUnder(choices, column.path.slice(0, -1)).map(({ path }) => path.at(-1) ?? "");
    const index = names.indexOf(name);
    const positions = [
      { value: "first" as const, label: "First" },
      ...names.map((after) => ({ value: { after }, label: `After ${after}` })),
    ];
    position ??= await pick<ColumnPosition>({
      title,
      prompt: `Choose where ${name} goes`,
      // The positions on either side of the column would not move it.
      choices: positions.filter((_position, at) => at !== index && at !== index + 1),
      whenEmpty: `There is no other column beside ${name}.`,
    });
    return alter(column, { position });
  },
});

export const widenColumn = onColumn<{ readonly type?: string }>({
  title: "Widen Column",
  kind: "alter-column",
  appliesTo: ({ widerTypes }) => widerTypes.length > 0,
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
  appliesTo: ({ canMakeOptional }) => canMakeOptional,
  build: (_context, column) => alter(column, { required: false }),
});

export const commentColumn = onColumn<{ readonly comment?: string }>({
  title: "Comment on Column",
  kind: "alter-column",
  appliesTo: ({ isNamed }) => isNamed,
  async build({ title }, column, { comment }) {
    const prompt = `The comment on ${column.path.join(".")}. Leave it empty to have none`;
    comment ??= await ask({ title, prompt, value: column.comment, mayBeEmpty: true });
    return alter(column, { comment });
  },
});

export const setColumnDefault = onColumn<{ readonly value?: string }>({
  title: "Set Column Default",
  kind: "alter-column",
  format: "iceberg",
  appliesTo: ({ isNamed, type }) => isNamed && !/^(struct|list|map|variant|unknown|geo)/.test(type),
  async build(context, column, { value }) {
    const { path, type } = column;
    const setting = (text: string): Operation => alter(column, { default: text.trim() || null });
    value ??= await ask({
      title: context.title,
      prompt: `The default of ${path.join(".")} (${type}) for new rows, as SQL writes it. Leave it empty to have none`,
      example: "0, 'none', true or DATE '2026-03-01'",
      mayBeEmpty: true,
      check: checkingChange(context, setting),
    });
    return setting(value);
  },
});

export const setIdentifierFields: ChangeCommand<{ readonly columns?: readonly ColumnArgument[] }> = {
  title: "Set Identifier Fields",
  kind: "set-identifier-fields",
  offeredOn: ["table", "schema"],
  async build(context, { columns }) {
    const chosen =
      columns?.map((column) => findColumn(context.choices, column)) ?? (await pickIdentifiers(context));
    return { kind: "set-identifier-fields", columns: chosen.map(({ path }) => path) };
  },
};

interface ColumnChange<Args>
  extends Required<Pick<ChangeCommand, "title" | "kind" | "appliesTo">>, Pick<ChangeCommand, "format"> {
  readonly build: (
    context: ChangeContext,
    column: ColumnChoices,
    args: Args,
  ) => Operation | Promise<Operation>;
}

/** A command on one column. A column given as an argument skips `appliesTo`, so that the server explains the refusal. */
function onColumn<Args>(
  change: ColumnChange<Args>,
): ChangeCommand<Args & { readonly column?: ColumnArgument }> {
  return {
    ...change,
    offeredOn: ["column"],
    async build(context, args) {
      const { choices, title } = context;
      const column =
        args.column === undefined
          ? await pick({
              title,
              prompt: "Choose a column",
              choices: choices.columns.filter(change.appliesTo).map(columnChoice),
              whenEmpty: `${change.title} applies to no column of this table.`,
            })
          : findColumn(choices, args.column);
      return change.build(context, column, args);
    },
  };
}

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

async function askName(
  context: ChangeContext,
  parent: readonly string[],
  changeOf: (name: string) => Operation,
  value?: string,
): Promise<string> {
  const check = checkingChange(context, changeOf);
  const taken = columnsUnder(context.choices, parent).map(({ path }) => path.at(-1));
  const name = await ask({
    title: context.title,
    prompt: value === undefined ? "The name of the new column" : `The new name of ${value}`,
    value,
    // The server would first ask for an upgrade that the change needs, and only after it find that the name is taken.
    check: (text, token) =>
      text !== value && taken.includes(text.trim()) ? "That name is taken." : check(text.trim(), token),
  });
  return name.trim();
}

async function pickIdentifiers({ choices, title }: ChangeContext): Promise<ColumnChoices[]> {
  const suitable = choices.columns.filter(
    ({ required, type, transforms }) =>
      required && transforms.length > 0 && !["float", "double"].includes(type),
  );
  const chosen: ColumnChoices[] = [];
  for (;;) {
    const names = chosen.map(({ path }) => path.join(".")).join(", ");
    const end = {
      value: undefined,
      label: chosen.length === 0 ? "No Identifier Fields" : "Done",
      description: names,
    };
    const columns = suitable.filter((column) => !chosen.includes(column)).map(columnChoice);
    const next = await pick<ColumnChoices | undefined>({
      title,
      prompt: `Choose ${chosen.length === 0 ? "a" : "another"} NOT NULL column that identifies a row`,
      choices: chosen.length === 0 ? [...columns, end] : [end, ...columns],
    });
    if (next === undefined) return chosen;
    chosen.push(next);
  }
}
