// Changes that leave the rows as they are: rewriting files, and cleaning up.
import type { OperationOf, SortFieldDefinition } from "../../../server/protocol";
import { FORMATS } from "../../base/formats";
import { ask, askWholeNumber, pick } from "../../prompts/ask";
import { findColumn, type ColumnArgument } from "../../prompts/column";
import { pickFields, pickSortOrder } from "../../prompts/fields";
import { checkingChange } from "../../prompts/sql";
import { askRefName, refsOf } from "./refs";
import type { ChangeCommand, ChangeContext } from "../command";

interface RewriteArguments {
  readonly where?: string;
  readonly options?: Readonly<Record<string, string>>;
}

interface CleanupArguments {
  readonly quarantine?: boolean;
}

type RewriteOptions = Pick<OperationOf<"compact">, "where" | "options">;

function rewriteOptions({ where, options = {} }: RewriteArguments): RewriteOptions {
  return { where, options: Object.entries(options) };
}

/** A request to sort rewrites every file, and not only the small ones. */
function reorderOptions({ table }: ChangeContext, args: RewriteArguments): RewriteOptions {
  return rewriteOptions({ options: FORMATS[table.format].reorderOptions, ...args });
}

export const compact: ChangeCommand<RewriteArguments> = {
  title: "Compact Data Files",
  kind: "compact",
  offeredOn: ["table", "versions"],
  build: (_context, args) => ({ kind: "compact", ...rewriteOptions(args) }),
};

export const sortFiles: ChangeCommand<
  RewriteArguments & { readonly fields?: readonly SortFieldDefinition[] }
> = {
  title: "Sort Data Files",
  kind: "compact",
  offeredOn: ["table", "sort-order"],
  format: "iceberg",
  async build(context, { fields, ...args }) {
    const { title, choices } = context;
    const none = choices.sortOrder === "" ? undefined : "The table's sort order";
    const sortBy = fields ?? (await pickSortOrder(title, choices, none));
    return {
      kind: "compact",
      order: sortBy.length === 0 ? "table" : { sortBy },
      ...reorderOptions(context, args),
    };
  },
};

export const zOrderFiles: ChangeCommand<RewriteArguments & { readonly columns?: readonly ColumnArgument[] }> =
  {
    title: "Z-Order Data Files",
    kind: "compact",
    offeredOn: ["table"],
    async build(context, { columns, ...args }) {
      const { title, choices } = context;
      const picked = async (): Promise<(readonly string[])[]> => {
        const fields = await pickFields(title, choices, {
          complete: ({ path }) => Promise.resolve({ column: path, transform: "identity" as const }),
        });
        return fields.map(({ column }) => column);
      };
      const zorderBy = columns?.map((column) => findColumn(choices, column).path) ?? (await picked());
      return { kind: "compact", order: { zorderBy }, ...reorderOptions(context, args) };
    },
  };

// One operation under the name that each format gives it, like `rollBack` and `restore`.
export const rewriteDeletes = rewriteDeletesCommand("Rewrite Delete Files", "iceberg");
export const purgeDeletionVectors = rewriteDeletesCommand("Purge Deletion Vectors", "delta");

function rewriteDeletesCommand(
  title: string,
  format: ChangeCommand["format"],
): ChangeCommand<RewriteArguments> {
  const kind = "rewrite-deletes";
  return {
    title,
    kind,
    format,
    offeredOn: ["table"],
    build: (_context, args) => ({ kind, ...rewriteOptions(args) }),
  };
}

export const rewriteManifests = simpleCommand("Rewrite Manifests", "rewrite-manifests");
export const writeCheckpoint = simpleCommand("Write Checkpoint", "checkpoint");
export const generateSymlinkManifests = simpleCommand("Generate Symlink Manifests", "generate-manifests");
export const cleanLog = simpleCommand("Clean Log", "clean-log");

function simpleCommand(
  title: string,
  kind: "rewrite-manifests" | "checkpoint" | "generate-manifests" | "clean-log",
): ChangeCommand<object> {
  return { title, kind, offeredOn: ["table", "versions"], build: () => ({ kind }) };
}

type Retention = Pick<OperationOf<"expire-snapshots">, "olderThan" | "retainLast">;

async function askRetention(context: ChangeContext): Promise<Retention> {
  const { title } = context;
  const check = checkingChange(context, (olderThan) => ({ kind: "expire-snapshots", olderThan }));
  const allBut = (retainLast: number): Retention => ({ olderThan: new Date().toISOString(), retainLast });
  const question = await pick<() => Retention | Promise<Retention>>({
    title,
    prompt: "Choose the snapshots to expire. Those of tags and branches stay",
    choices: [
      {
        label: "Those past the table's retention",
        description: "5 days, unless it is set",
        value: () => ({}),
      },
      {
        label: "Those older than a time…",
        value: async () => ({
          olderThan: await ask({ title, prompt: "The time, in UTC", example: "2026-03-01 12:00:00", check }),
        }),
      },
      {
        label: "All but the newest few…",
        value: async () => allBut(await askWholeNumber(title, "How many snapshots to keep", "10")),
      },
      { label: "All but the current snapshot", value: () => allBut(1) },
    ],
  });
  return question();
}

export const expireSnapshots: ChangeCommand<Retention> = {
  title: "Expire Snapshots",
  kind: "expire-snapshots",
  offeredOn: ["table", "versions"],
  async build(context, { olderThan, retainLast }) {
    const isGiven = olderThan !== undefined || retainLast !== undefined;
    const retention = isGiven
      ? { olderThan: olderThan || undefined, retainLast }
      : await askRetention(context);
    return { kind: "expire-snapshots", ...retention };
  },
};

function askQuarantine(title: string): Promise<boolean> {
  return pick({
    title,
    prompt: "Choose what happens to the files. You see their list first",
    choices: [
      { value: true, label: "Quarantine", description: "they can be restored, and take space until purged" },
      { value: false, label: "Delete", description: "this cannot be undone" },
    ],
  });
}

export const removeOrphanFiles: ChangeCommand<CleanupArguments & { readonly olderThan?: string }> = {
  title: "Remove Orphan Files",
  kind: "remove-orphans",
  offeredOn: ["table"],
  build: async ({ title }, { olderThan, quarantine }) => ({
    kind: "remove-orphans",
    olderThan,
    quarantine: quarantine ?? (await askQuarantine(title)),
  }),
};

export const vacuum: ChangeCommand<CleanupArguments & { readonly retainHours?: number }> = {
  title: "Vacuum",
  kind: "vacuum",
  offeredOn: ["table", "versions"],
  build: async ({ title }, { retainHours, quarantine }) => ({
    kind: "vacuum",
    retainHours,
    quarantine: quarantine ?? (await askQuarantine(title)),
  }),
};

export const restoreQuarantine = quarantineCommand("Restore Quarantine", "restore-quarantine");
export const purgeQuarantine = quarantineCommand("Purge Quarantine", "purge-quarantine");

function quarantineCommand(
  title: string,
  kind: "restore-quarantine" | "purge-quarantine",
): ChangeCommand<{ readonly batch?: string }> {
  return { title, kind, offeredOn: ["table"], build: (_context, { batch }) => ({ kind, batch }) };
}

async function offerTag(context: ChangeContext): Promise<string | undefined> {
  const { table, title } = context;
  // A table with no branch has no snapshot to tag.
  if (table.refusals["create-ref"] !== undefined || (await refsOf(context)).length === 0) return undefined;
  const isWanted = await pick({
    title,
    prompt: "Choose whether to tag the table as it is now",
    choices: [
      {
        value: true,
        label: "Tag first…",
        description: "its files stay until the tag is dropped",
        icon: "tag",
      },
      { value: false, label: "No tag", icon: "circle-slash" },
    ],
  });
  const suggestion = `before-maintenance-${new Date().toISOString().slice(0, 10)}`;
  return isWanted ? askRefName(context, "tag", suggestion) : undefined;
}

export const maintainTable: ChangeCommand<CleanupArguments & { readonly tag?: string }> = {
  title: "Maintain Table",
  kind: "maintain",
  offeredOn: ["table"],
  report: "Maintenance Report",
  build: async (context, { tag, quarantine = true }) => ({
    kind: "maintain",
    tag: (tag ?? (await offerTag(context))) || undefined,
    quarantine,
  }),
};
