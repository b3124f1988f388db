import * as vscode from "vscode";
import { choicesRequest } from "../../server/protocol";
import { refused } from "../base/failure";
import { withBack } from "../prompts/steps";
import { ensureAllowed, refusalOf } from "../tables/refusals";
import type { ChangeCommand, Command, ReviewArguments, TableArguments } from "./command";
import { throwWithAction, runOperation, type Attempt } from "./operation";
import { targetTable } from "./target";

/** The Explorer's menu passes a Uri. Spreading it would lose its class, so it becomes a `location` argument. */
function explorerArguments(args: object): object {
  return args instanceof vscode.Uri && args.scheme === "file" ? { location: args.fsPath } : args;
}

export function changeCommand(change: ChangeCommand): Command<TableArguments & ReviewArguments> {
  const command: Command<TableArguments & ReviewArguments> = async (services, args) => {
    const { server } = services;
    const table = await targetTable(services, change.title, args);
    ensureAllowed(refusalOf(table, change.kind));
    // A refusal that is left has a workaround to offer. Skip it for Spark and dry runs, which the server checks.
    const refusal = table.refusals[change.kind];
    if (refusal !== undefined && args.engine !== "spark" && args.dryRun !== true) {
      const again: Attempt["again"] = ({ engine }) =>
        withBack(() =>
          command(services, { ...explorerArguments(args), table: table.location, confirm: true, engine }),
        );
      await throwWithAction(services, { table, again }, refused("read-only", refusal));
    }

    const choices = await server.request(choicesRequest, { table: table.location });
    const title = `${change.title}: ${table.name}`;
    const rowKey = await services.preferences.undoKeyOf(table.location);
    // Arguments come from outside untyped. The server checks the operation that they make.
    const operation = await change.build(
      { server, table, choices, rowKey, title, engine: args.engine },
      args as never,
    );
    const outcome = await runOperation(services, table, operation, args);
    if (change.report !== undefined && "result" in outcome)
      services.results.showReport({ ...outcome, title: `${table.name}: ${change.report}` });
    return outcome;
  };
  return command;
}
