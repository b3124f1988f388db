import { choicesRequest, planRequest, type PlannedChange } from "../../server/protocol";
import { ensureAllowed, refusalOf } from "../tables/refusals";
import type { ChangeCommand, Command, ReviewArguments, TableArguments } from "./command";
import { review } from "./review";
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
    const replan = (): Promise<PlannedChange> =>
      server.requestWithProgress(`Planning a change to ${table.name}`, planRequest, {
        table: table.location,
        operation,
      });
    return review(services, { table, planned: await replan(), replan }, args);
  };
}
