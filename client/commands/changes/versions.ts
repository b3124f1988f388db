// What newer format versions add, and publishing a branch.
import { type ColumnChoices, type TableRef, type VersionSelector } from "../../../server/protocol";
import { cancelled, refused } from "../../base/failure";
import { MAIN_BRANCH } from "../../base/formats";
import { ask, pick } from "../../prompts/ask";
import { type ColumnArgument, columnChoice, findColumn } from "../../prompts/column";
import { refsOf, versionIdOf } from "./refs";
import { pickVersion } from "../../prompts/version";
import type { ChangeCommand, ChangeContext } from "../command";
import { onColumn } from "./on-column";

const FORMAT_VERSIONS = [
  { value: 2, label: "Version 2", description: "Row-level deletes" },
  {
    value: 3,
    label: "Version 3",
    description: "Deletion vectors, row lineage, default values and more types",
  },
];

export const setColumnDefault = onColumn<{ readonly value?: string }>({
  title: "Set Column Default",
  kind: "alter-column",
  format: "iceberg",
  suits: ({ isNamed, type }) => isNamed && !/^(struct|list|map|variant|unknown|geo)/.test(type),
  async build({ title }, { path, type }, { value }) {
    value ??= await ask({
      title,
      prompt: `The default of ${path.join(".")} (${type}) for new rows, as SQL writes it. Leave it empty to have none`,
      example: "0, 'none', true or DATE '2026-03-01'",
      mayBeEmpty: true,
    });
    return { kind: "alter-column", column: path, default: value.trim() || null };
  },
});

export const setIdentifierFields: ChangeCommand<{ readonly columns?: readonly ColumnArgument[] }> = {
  title: "Set Identifier Fields",
  kind: "set-identifier-fields",
  offeredOn: ["table", "schema"],
  async build(context, { columns }) {
    const chosen =
      columns?.map((column) => findColumn(context.choices, column)) ?? (await pickIdentifiers(context));
    return { kind: "set-identifier-fields", columns: chosen.map(({ path }) => path) };
  },
};

export const upgradeFormat: ChangeCommand<{ readonly version?: number | string }> = {
  title: "Upgrade Format Version",
  kind: "set-properties",
  format: "iceberg",
  offeredOn: ["table"],
  async build({ table, title }, { version }) {
    if (table.format !== "iceberg") {
      throw refused("invalid", {
        message: "Only Iceberg tables have a format version.",
        remedy: "A Delta table gains features one at a time, through its properties.",
      });
    }
    const current = Number(/\bv(\d+)/.exec(table.description)?.[1] ?? 0);
    version ??= await pick({
      title,
      prompt: "Choose the version to upgrade to",
      choices: FORMAT_VERSIONS.filter(({ value }) => value > current),
      whenEmpty: "The table already has the newest format version.",
    });
    return { kind: "set-properties", properties: [["format-version", String(version)]] };
  },
};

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
        choices: offered.map(({ name, versionId }) => ({ value: name, label: name, description: versionId })),
        whenEmpty: "Fast-forwarding takes two refs. Create a branch first.",
      });
    // On main's own node, the likely wish is to move main.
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
    const source = at ?? (await pickVersion(context.server, context.table, context.title, "past"));
    if (source === undefined) throw cancelled();
    const snapshotId = await versionIdOf(context, source);
    if (snapshotId !== undefined) return { kind: "cherry-pick", snapshotId };
    throw refused("invalid", {
      message:
        source.kind === "ref"
          ? `There is no branch or tag named ${source.name}.`
          : "A time names a snapshot that main has had already.",
      remedy: "Choose a snapshot of another branch.",
    });
  },
};

async function pickIdentifiers({ choices, title }: ChangeContext): Promise<ColumnChoices[]> {
  const suitable = choices.columns.filter(
    ({ required, type, transforms }) =>
      required && transforms.length > 0 && !["float", "double"].includes(type),
  );
  const chosen: ColumnChoices[] = [];
  for (;;) {
    const names = chosen.map(({ path }) => path.join(".")).join(", ");
    const end = {
      value: undefined,
      label: chosen.length === 0 ? "No Identifier Fields" : "Done",
      description: names,
    };
    const columns = suitable.filter((column) => !chosen.includes(column)).map(columnChoice);
    const next = await pick<ColumnChoices | undefined>({
      title,
      prompt: `Choose ${chosen.length === 0 ? "a" : "another"} NOT NULL column that identifies a row`,
      choices: chosen.length === 0 ? [...columns, end] : [end, ...columns],
    });
    if (next === undefined) return chosen;
    chosen.push(next);
  }
}
