// Statements on a table of a catalog.
import { planCreateIn } from "../../../format/iceberg/operations/create-in";
import { openThrough } from "../../../format/iceberg/table";
import { parseScript } from "../../../format/sql/statements";
import { work } from "../../support/tables";

export function tableIn(warehouse, identifier) {
  const catalog = warehouse.table(identifier);
  const table = {
    identifier,
    catalog,
    open: () => openThrough(catalog, identifier.name),
    metadata: async () => (await catalog.load()).metadata,

    async plan(statement) {
      const [{ operation }] = parseScript(statement);
      return operation.kind === "create-table"
        ? planCreateIn(warehouse, identifier, operation, work)
        : (await table.open()).plan(operation, work);
    },
    async attempt(statement) {
      await using plan = await table.plan(statement);
      return await plan.apply(work);
    },
    /** Applies each change, which must land. */
    async run(script) {
      for (const { text } of parseScript(script)) {
        const outcome = await table.attempt(text);
        if (outcome.kind !== "committed")
          throw new Error(`${text} was ${outcome.kind}: ${outcome.reason ?? outcome.summary}`);
      }
    },
  };
  return table;
}
