// Tags, branches, publishing a branch, rolling back, and undoing some commits or rows while keeping later changes.
import type { TableRef, VersionSelector } from "../../../server/protocol";
import { invalid } from "../../base/failure";
import { FORMATS, MAIN_BRANCH } from "../../base/formats";
import { pick, ask } from "../../prompts/ask";
import { askRefName, refChoice, refsOf, versionIdOf } from "./refs";
import { checkingRead } from "../../prompts/sql";
import { pickPastVersion, pickVersion, pickCommit } from "../../prompts/version";
import { findVersion } from "../../tables/versions";
import type { ChangeCommand, ChangeContext } from "../command";

export const createTag = createRef("tag", "Create Tag");
export const createBranch = createRef("branch", "Create Branch");
export const dropTag = dropRef("tag", "Drop Tag");
export const dropBranch = dropRef("branch", "Drop Branch");

// One change under two names. Either works on any table, and a menu shows the one of its format.
export const rollBack = rollBackCommand(FORMATS.iceberg.rollBack.title);
export const restore = rollBackCommand(FORMATS.delta.rollBack.title);

export const fastForward: ChangeCommand<{ readonly branch?: string; readonly ref?: string }> = {
  title: "Fast-Forward Branch",
  kind: "fast-forward",
  offeredOn: ["table", "refs", "branch"],
  async build(context, { branch, ref }) {
    const refs = await refsOf(context);
    const pickRef = (prompt: string, offered: readonly TableRef[]): Promise<string> =>
      pick({
        title: context.title,
        prompt,
        choices: offered.map(refChoice),
        whenEmpty: "Fast-forwarding takes two refs. Create a branch first.",
      });
    // When started from main's node in the tree, the user most likely wants to move main.
    if (ref === MAIN_BRANCH && branch === undefined) [branch, ref] = [MAIN_BRANCH, undefined];
    branch ??= await pickRef(
      ref === undefined ? "Choose the branch to move" : `Choose the branch to move up to ${ref}`,
      refs.filter(({ name, type }) => type === "branch" && name !== ref),
    );
    ref ??= await pickRef(
      `Choose what to move ${branch} up to`,
      refs.filter(({ name }) => name !== branch),
    );
    return { kind: "fast-forward", branch, to: ref };
  },
};

export const cherryPick: ChangeCommand<{ readonly at?: VersionSelector }> = {
  title: "Cherry-Pick Snapshot",
  kind: "cherry-pick",
  offeredOn: ["table", "version"],
  async build(context, { at }) {
    const source = at ?? (await pickPastVersion(context.server, context.table, context.title));
    const snapshotId = await versionIdOf(context, source);
    if (snapshotId !== undefined) return { kind: "cherry-pick", snapshotId };
    throw invalid(
      source.kind === "ref"
        ? `There is no branch or tag named ${source.name}.`
        : "A timestamp selects a snapshot that was already on main.",
      "Choose a snapshot of another branch.",
    );
  },
};

function rollBackCommand(commandTitle: string): ChangeCommand<{ readonly at?: VersionSelector }> {
  return {
    title: commandTitle,
    kind: "roll-back",
    offeredOn: ["table", "versions", "version", "tag"],
    async build(context, { at }) {
      const { server, table, title } = context;
      const to = at ?? (await pickPastVersion(server, table, title));
      // A version that an earlier rollback abandoned is not an ancestor, but must still be a valid target.
      const id = await versionIdOf(context, to);
      const version = id === undefined ? undefined : await findVersion(server, table.location, id);
      return { kind: "roll-back", to, anyVersion: version?.isAncestor === false };
    },
  };
}

function createRef(
  type: TableRef["type"],
  commandTitle: string,
): ChangeCommand<{ readonly name?: string; readonly at?: VersionSelector }> {
  return {
    title: commandTitle,
    kind: "create-ref",
    offeredOn: ["table", "refs", "version"],
    async build(context, { name, at }) {
      const { server, table, title } = context;
      if (name === undefined) {
        at ??= await pickVersion(server, table, title);
        name = await askRefName(context, type);
      }
      return { kind: "create-ref", type, name, at };
    },
  };
}

function dropRef(type: TableRef["type"], commandTitle: string): ChangeCommand<{ readonly ref?: string }> {
  return {
    title: commandTitle,
    kind: "drop-ref",
    offeredOn: [type],
    async build(context, { ref }) {
      ref ??= await pick({
        title: context.title,
        prompt: `Choose a ${type}`,
        choices: (await refsOf(context))
          .filter((candidate) => candidate.type === type && candidate.name !== MAIN_BRANCH)
          .map(refChoice),
        whenEmpty: `The table has no ${type} that can be dropped.`,
      });
      return { kind: "drop-ref", type, name: ref };
    },
  };
}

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
      check: checkingRead({ server, table }, (filter) => ({ filter })),
      mayBeEmpty: true,
    });
    return { kind: "restore-rows", from, where: where.trim() || undefined, key };
  },
};

async function commitIdOf(context: ChangeContext, at: VersionSelector): Promise<string> {
  const id = await versionIdOf(context, at);
  if (id !== undefined) return id;
  throw invalid(
    at.kind === "ref" ? `There is no branch or tag named ${at.name}.` : "A time does not name a commit.",
    "Choose the commit in the History tab.",
  );
}
