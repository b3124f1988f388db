// Tags, branches and rolling back.
import type { TableRef, VersionSelector } from "../../../server/protocol";
import { cancelled } from "../../base/failure";
import { FORMATS, MAIN_BRANCH } from "../../base/formats";
import { pick } from "../../prompts/ask";
import { askRefName, refsOf, versionIdOf } from "./refs";
import { pickVersion } from "../../prompts/version";
import { findVersion } from "../../tables/versions";
import type { ChangeCommand } from "../command";

export const createTag = createRef("tag", "Create Tag");
export const createBranch = createRef("branch", "Create Branch");
export const dropTag = dropRef("tag", "Drop Tag");
export const dropBranch = dropRef("branch", "Drop Branch");

// One change under two names. Either works on any table, and a menu shows the one of its format.
export const rollBack = goBack(FORMATS.iceberg.rollBack.title);
export const restore = goBack(FORMATS.delta.rollBack.title);

function goBack(commandTitle: string): ChangeCommand<{ readonly at?: VersionSelector }> {
  return {
    title: commandTitle,
    kind: "roll-back",
    offeredOn: ["table", "versions", "version", "tag"],
    async build(context, { at }) {
      const { server, table, title } = context;
      const to = at ?? (await pickVersion(server, table, title, "past"));
      if (to === undefined) throw cancelled();
      // A version that was itself rolled back is no ancestor, and going back to it must be possible too.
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
          .map(({ name, versionId }) => ({ value: name, label: name, description: versionId })),
        whenEmpty: `The table has no ${type} that can be dropped.`,
      });
      return { kind: "drop-ref", type, name: ref };
    },
  };
}
