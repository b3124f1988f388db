import { choicesRequest } from "../../server/protocol";
import { ensureAllowed, refusalOf } from "../tables/refusals";
import type { ChangeCommand, Command, ReviewArguments, TableArguments } from "./command";
import { runOperation } from "./operation";
import { targetTable } from "./target";

export function changeCommand(change: ChangeCommand): Command<TableArguments & ReviewArguments> {
  return async (services, args) => {
    const { server } = services;
    const table = await targetTable(services, change.title, args);
    ensureAllowed(refusalOf(table, change.kind));

    const choices = await server.request(choicesRequest, { table: table.location });
    const title = `${change.title}: ${table.name}`;
    // Arguments come from outside untyped. The server checks the operation that they make.
    const operation = await change.build({ server, table, choices, title }, args as never);
    const outcome = await runOperation(services, table, operation, args);
    if (change.report !== undefined && "result" in outcome)
      services.results.showReport({ ...outcome, title: `${table.name}: ${change.report}` });
    return outcome;
  };
}
