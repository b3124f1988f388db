// A repair for editors that lack the extension's preview: the server shows the plan as a question.
import { CancellationToken, ResponseError } from "vscode-languageserver/node";
import {
  type ErrorData,
  type Outcome,
  type PlannedChange,
  applyRequest,
  discardRequest,
  planRequest,
  withoutLinks,
} from "../../protocol";
import type { SendToTables } from "../ipc/table-process";
import type { LanguageContext } from "./context";

export const REPAIR_COMMAND = "lakescope.repair";

const APPLY = { title: "Apply" };

/** `send` must refuse changes in an untrusted workspace. */
export function registerRepairCommand({ connection }: LanguageContext, send: SendToTables): void {
  const { window } = connection;

  async function ask<Result>(method: string, params: object): Promise<Result> {
    const reply = await send(method, params, CancellationToken.None);
    if (!(reply instanceof ResponseError)) return reply as Result;
    const { message, data } = reply as ResponseError<ErrorData | undefined>;
    throw new ResponseError(reply.code, withoutLinks(`${message} ${data?.remedy ?? ""}`), data);
  }

  connection.onExecuteCommand(async ({ arguments: given }): Promise<Outcome | null> => {
    const { table, ...request } = (given?.[0] ?? {}) as { table?: unknown };
    const operation = { ...request, kind: "repair" };
    const { planId, ...preview } = await ask<PlannedChange>(planRequest.method, { table, operation });
    const lines = [
      preview.summary,
      ...preview.details,
      ...preview.warnings.map((text) => `Warning: ${text}`),
    ];
    const answer = preview.changesTable
      ? await window.showWarningMessage(withoutLinks(lines.join("\n")), APPLY, { title: "Discard" })
      : APPLY;
    if (answer?.title !== APPLY.title) return ask<null>(discardRequest.method, { planId });

    const outcome = await ask<Outcome>(applyRequest.method, { planId });
    if ("summary" in outcome) window.showInformationMessage(withoutLinks(outcome.summary));
    else if (outcome.kind === "stale")
      window.showErrorMessage(withoutLinks(`Nothing was committed. ${outcome.reason}`));
    else window.showErrorMessage(withoutLinks(`${outcome.reason} ${outcome.remedy}`));
    return outcome;
  });
}
