// Undoing some commits or rows, while keeping later changes.
import type { VersionSelector } from "../../../server/protocol";
import { refused } from "../../base/failure";
import { ask } from "../../prompts/ask";
import { versionIdOf } from "./refs";
import { pickCommit, pickPastVersion } from "../../prompts/version";
import type { ChangeCommand, ChangeContext } from "../command";

interface UndoArguments {
  readonly at?: VersionSelector;
  readonly key?: readonly string[];
}

export const revertCommit: ChangeCommand<UndoArguments & { readonly through?: VersionSelector }> = {
  title: "Revert Commit",
  kind: "revert",
  offeredOn: ["versions", "version"],
  async build(context, { at, through, key = context.rowKey }) {
    at ??= await pickCommit(context.server, context.table, context.title);
    const version = await commitIdOf(context, at);
    return { kind: "revert", version, through: through && (await commitIdOf(context, through)), key };
  },
};

export const bringBackRows: ChangeCommand<
  UndoArguments & { readonly where?: string; readonly suggestion?: string }
> = {
  title: "Bring Back Rows",
  kind: "restore-rows",
  offeredOn: ["versions", "version", "tag"],
  async build({ server, table, title, rowKey }, { at, where, suggestion, key = rowKey }) {
    const from = at ?? (await pickPastVersion(server, table, title));
    where ??= await ask({
      title,
      prompt:
        "Which rows, as a SQL condition. Leave it empty for all that the version had and the table now lacks",
      value: suggestion,
      mayBeEmpty: true,
    });
    return { kind: "restore-rows", from, where: where.trim() || undefined, key };
  },
};

async function commitIdOf(context: ChangeContext, at: VersionSelector): Promise<string> {
  const id = await versionIdOf(context, at);
  if (id !== undefined) return id;
  throw refused("invalid", {
    message:
      at.kind === "ref" ? `There is no branch or tag named ${at.name}.` : "A time does not name a commit.",
    remedy: "Choose the commit in the History tab.",
  });
}
