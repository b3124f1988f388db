// What the History tab shares with the tabs of diff and blame.
import * as vscode from "vscode";
import { choicesRequest, diffRequest, type TableSummary } from "../../server/protocol";
import { pickKey } from "../prompts/key";
import { FORMATS } from "../base/formats";
import type { Server } from "../base/server";
import type { TablePreferences } from "../tables/preferences";
import { refusalOf } from "../tables/refusals";
import type { Handlers } from "./channel";
import type { HistoryContext } from "./messages";
import { reportingFailure } from "./notices";

export function historyContext(
  table: TableSummary | undefined,
  rowKey: HistoryContext["rowKey"],
): HistoryContext {
  return {
    versionNoun: table === undefined ? "Version" : FORMATS[table.format].versionNoun,
    rowKey,
    canRevert: refusalOf(table, "revert") === undefined,
    canBringBack: refusalOf(table, "restore-rows") === undefined,
  };
}

export function historyHandlers(server: Server, preferences: TablePreferences, table: string): Handlers {
  return {
    diff: (params, token, report) =>
      server.requestReporting(
        diffRequest,
        { ...params, table, key: preferences.keyOf(table) },
        token,
        report,
      ),
    // The diff's filter has the names of the diff's newer version, and rows come back under the current ones.
    bringBack: async ({ at, where, namedAt }) => {
      const pinned = await preferences.followFilter(table, namedAt, where);
      const suggestion = (await preferences.followFilter(table, undefined, where, pinned))?.text ?? where;
      return vscode.commands.executeCommand("lakescope.bringBackRows", { table, at, suggestion });
    },
    runCommand: ({ name, ...args }) =>
      vscode.commands.executeCommand(`lakescope.${name}`, { ...args, table }),
    pickKey: () =>
      reportingFailure(async () => {
        await preferences.follow(table);
        const picked = await pickKey(
          await server.request(choicesRequest, { table }),
          preferences.keyOf(table),
        );
        if (picked !== undefined) await preferences.setKey(table, picked.key);
      }),
  };
}
