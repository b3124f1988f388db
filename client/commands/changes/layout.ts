// Partition evolution, and the sort order.
import type { PartitionFieldDefinition, SortFieldDefinition, Term } from "../../../server/protocol";
import { notFound } from "../../base/failure";
import { pick } from "../../prompts/ask";
import { pickTransform, termColumns, termText } from "../../prompts/column";
import { pickFields, pickSortOrder } from "../../prompts/fields";
import type { ChangeCommand, ChangeContext } from "../command";

export const addPartitionField: ChangeCommand<{ readonly field?: PartitionFieldDefinition }> = {
  title: "Add Partition Field",
  kind: "add-partition-field",
  offeredOn: ["partitioning"],
  build: async (context, { field }) => ({
    kind: "add-partition-field",
    field: field ?? (await pickTerm(context)),
  }),
};

export const dropPartitionField: ChangeCommand<{ readonly partitionField?: string }> = {
  title: "Drop Partition Field",
  kind: "drop-partition-field",
  offeredOn: ["partition-field"],
  build: async (context, { partitionField }) => ({
    kind: "drop-partition-field",
    field: await existingField(context, partitionField),
  }),
};

export const replacePartitionField: ChangeCommand<{
  readonly partitionField?: string;
  readonly field?: PartitionFieldDefinition;
}> = {
  title: "Replace Partition Field",
  kind: "replace-partition-field",
  offeredOn: ["partition-field"],
  build: async (context, { partitionField, field }) => ({
    kind: "replace-partition-field",
    field: await existingField(context, partitionField),
    replacement: field ?? (await pickTerm(context)),
  }),
};

export const setPartitioning: ChangeCommand<{ readonly fields?: readonly PartitionFieldDefinition[] }> = {
  title: "Set Partitioning",
  kind: "set-partitioning",
  offeredOn: ["table", "partitioning"],
  async build(context, { fields }) {
    fields ??= await pickFields(context.title, context.choices, {
      now: context.choices.partitioning.map(({ text }) => text).join(", ") || "unpartitioned",
      none: "Unpartitioned",
      complete: (column) => pickTransform(context.title, column),
    });
    return { kind: "set-partitioning", fields };
  },
};

export const setSortOrder: ChangeCommand<{ readonly fields?: readonly SortFieldDefinition[] }> = {
  title: "Set Sort Order",
  kind: "set-sort-order",
  offeredOn: ["table", "sort-order"],
  async build({ title, choices }, { fields }) {
    fields ??= await pickSortOrder(title, choices, "Unsorted");
    return { kind: "set-sort-order", fields };
  },
};

/** Leaves out transforms that the table already uses. Bucket and truncate stay, since their size can differ. */
async function pickTerm({ choices, title }: ChangeContext): Promise<Term> {
  const used = choices.partitioning.map(({ term }) => termText(term));
  const columns = choices.columns.map((column) => ({
    ...column,
    transforms: column.transforms.filter(
      (transform) => !used.includes(termText({ column: column.path, transform })),
    ),
  }));
  const column = await pick({
    title,
    prompt: "Choose the source column",
    choices: termColumns({ ...choices, columns }),
    whenEmpty: "No column is left to partition by.",
  });
  return pickTransform(title, column);
}

async function existingField({ choices, title }: ChangeContext, name: string | undefined): Promise<Term> {
  if (name === undefined) {
    return pick({
      title,
      prompt: "Choose a partition field",
      choices: choices.partitioning.map((field) => ({
        value: field.term,
        label: field.text,
        description: field.name,
      })),
      whenEmpty: "The table is not partitioned.",
    });
  }
  const field = choices.partitioning.find((candidate) => candidate.name === name);
  if (field !== undefined) return field.term;
  throw notFound(
    `The table has no partition field ${name}.`,
    "Give a name that is listed under Partitioning.",
  );
}
