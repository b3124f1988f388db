// Changes that write data files.
import { ask } from "../../prompts/ask";
import { columnsUnder } from "../../prompts/column";
import type { ChangeCommand } from "../command";

export const insertRows: ChangeCommand<{ readonly source?: string; readonly columns?: readonly string[] }> = {
  title: "Insert Rows",
  kind: "insert",
  offeredOn: ["table"],
  async build({ choices, title }, { source, columns }) {
    const expected =
      columns ?? columnsUnder(choices, []).map(({ path, type }) => `${path.join(".")} ${type}`);
    source ??= await ask({
      title,
      prompt: `VALUES or a query, giving ${expected.join(", ")}`,
      example: "VALUES (1, 'a'), (2, 'b')   or   SELECT … FROM t",
    });
    return { kind: "insert", source, columns };
  },
};

export const compact: ChangeCommand<{
  readonly where?: string;
  readonly options?: Readonly<Record<string, string>>;
}> = {
  title: "Compact Data Files",
  kind: "compact",
  offeredOn: ["table", "versions"],
  build: (_context, { where, options = {} }) => ({
    kind: "compact",
    where,
    options: Object.entries(options),
  }),
};
