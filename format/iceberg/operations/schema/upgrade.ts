// Moving a table to a newer format version, which happens only when it is asked for.
import { randomUUID } from "node:crypto";
import { TableError, invalid, unsupported } from "../../../base/errors";
import { NO_FILES_CHANGE } from "../../../common/schema/evolution";
import { offerOf } from "../../../model/offer";
import type { Operation } from "../../../model/operation";
import { NEWEST_WRITABLE_VERSION } from "../../commit/writability";
import type { Metadata } from "../../metadata/metadata";
import type { Edit } from "../../commit/plans";

export const FORMAT_VERSION = "format-version";

export function parseFormatVersion(text: string): number {
  const version = /^\d$/.test(text) ? Number(text) : 0;
  if (version >= 1 && version <= NEWEST_WRITABLE_VERSION) return version;
  throw unsupported(
    `Lakescope writes format versions 1 to ${NEWEST_WRITABLE_VERSION}, not ${text}.`,
    "Choose one of those. Most engines read and write version 2.",
  );
}

/** `need` ends with its verb, as in `A default value needs`. `change` is what to try again after the upgrade. */
export function ensureV3(formatVersion: number, need: string, change: Operation): void {
  if (formatVersion >= 3) return;
  const upgrade: Operation = { kind: "set-properties", properties: [[FORMAT_VERSION, "3"]] };
  const properties = `TBLPROPERTIES ('${FORMAT_VERSION}' = '3')`;
  throw new TableError({
    code: "unsupported",
    message: `${need} Iceberg v3, and the table is v${formatVersion}.`,
    ...(change.kind === "create-table"
      ? { remedy: `Create it with ${properties}.` }
      : {
          remedy: `Upgrade it first, which cannot be undone: ALTER TABLE t SET ${properties}.`,
          editorRemedy: "Upgrade it first, which cannot be undone.",
          offer: offerOf("Upgrade to v3…", upgrade, change),
        }),
  });
}

export function upgradeFormat({ formatVersion: from, uuid }: Metadata, to: number): Edit {
  if (to < from) {
    throw invalid(
      `The table is Iceberg v${from}, and a format version cannot be lowered.`,
      `Create a v${to} table, and copy the rows into it.`,
    );
  }
  const details = [
    from < 2 && "From v2 on, rows can be deleted without rewriting their files.",
    to >= 3 && "v3 adds deletion vectors, default values, more types, and an id for each row.",
    to >= 3 && "The rows of a branch get their ids with its next snapshot.",
    NO_FILES_CHANGE,
  ];
  const warnings = [
    `This cannot be undone, not even by rolling back. Engines that do not support Iceberg v${to} will fail to open the table, at any snapshot.`,
  ];
  return {
    updates: [
      // A v1 table need not have a UUID.
      ...(uuid === undefined ? [{ action: "assign-uuid", uuid: randomUUID() } as const] : []),
      { action: "upgrade-format-version", "format-version": to },
    ],
    summary: `Upgrade the table from Iceberg v${from} to v${to}.`,
    details: details.filter((detail) => detail !== false),
    warnings,
  };
}
