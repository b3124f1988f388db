// Changes to the table as a whole: its format version, and its recorded location.
import { refused } from "../../base/failure";
import { pick } from "../../prompts/ask";
import type { ChangeCommand } from "../command";

const FORMAT_VERSIONS = [
  { value: 2, label: "Version 2", description: "Row-level deletes" },
  {
    value: 3,
    label: "Version 3",
    description: "Deletion vectors, row lineage, default values and more types",
  },
];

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

export const adoptCopy: ChangeCommand<object> = {
  title: "Adopt This Copy",
  kind: "adopt-copy",
  offeredOn: ["table"],
  build: () => ({ kind: "adopt-copy" }),
};
