// Commands that change one column.
import type { ColumnChoices, Operation } from "../../../server/protocol";
import { pick } from "../../prompts/ask";
import { columnChoice, findColumn, type ColumnArgument } from "../../prompts/column";
import type { ChangeCommand, ChangeContext } from "../command";

interface ColumnChange<Args>
  extends Required<Pick<ChangeCommand, "title" | "kind" | "suits">>, Pick<ChangeCommand, "format"> {
  readonly build: (
    context: ChangeContext,
    column: ColumnChoices,
    args: Args,
  ) => Operation | Promise<Operation>;
}

/** A column that is named in the arguments goes to the server even if it does not suit, to get the reason. */
export function onColumn<Args>(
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
              choices: choices.columns.filter(change.suits).map(columnChoice),
              whenEmpty: `${change.title} applies to no column of this table.`,
            })
          : findColumn(choices, args.column);
      return change.build(context, column, args);
    },
  };
}
