// The change data feed: table_changes.
import { decoding, invalid, notFound, unsupported } from "../../base/errors";
import { INSTANT, LONG, STRING } from "../../common/views";
import type { VersionSelector } from "../../model/operation";
import type { Scan, ScanFile } from "../../model/scan";
import { type Value, optionalField } from "../../model/schema";
import {
  type LogFile,
  type TableMetadata,
  actionsOf,
  isEnabled,
  logFileFrom,
  metadataFrom,
} from "../log/actions";
import { type Commit, readCommits, resolveVersion, snapshotAt } from "../log/history";
import { logFile } from "../log/listing";
import { physicalName } from "../log/schema";
import type { DeltaSource } from "../log/source";
import { TABLE_FEATURES } from "../log/table-features";
import { partitionValue, recordCount } from "../log/values";
import { columnIdentifier, ensureNotVacuumed, scanFileOf } from "./scan";
import { readVector } from "./vectors";

export const CHANGE_FEED = TABLE_FEATURES.changeDataFeed.property;

// These ids are above any that a schema has, and below those of Iceberg's metadata columns. They are never stored.
export const CHANGE_TYPE = { ...optionalField("_change_type", STRING), id: 2 ** 31 - 303 };
const COMMIT_VERSION = { ...optionalField("_commit_version", LONG), id: 2 ** 31 - 302 };
const COMMIT_TIMESTAMP = { ...optionalField("_commit_timestamp", INSTANT), id: 2 ** 31 - 301 };
export const FEED_FIELDS = [CHANGE_TYPE, COMMIT_VERSION, COMMIT_TIMESTAMP];

interface ChangedFile {
  readonly file: LogFile;
  /** Absent for a change file, which stores the type in each row. */
  readonly type?: "insert" | "delete";
  /** The same data file on the other side of the commit. Only rows that its vector deletes have changed. */
  readonly counterpart?: LogFile;
}

function changedFiles(root: string, { actions, version }: Commit): ChangedFile[] {
  const filesOf = (kind: string): LogFile[] =>
    decoding(logFile(root, version, "json"), () =>
      actionsOf(actions, kind)
        .filter(({ dataChange }) => kind === "cdc" || dataChange !== false)
        .map((native) => logFileFrom(root, native)),
    );
  const [recorded, added, removed] = [filesOf("cdc"), filesOf("add"), filesOf("remove")];
  if (recorded.length > 0) return recorded.map((file) => ({ file }));
  const [addedAt, removedAt] = [added, removed].map(
    (files) => new Map(files.map((file) => [file.location, file])),
  );
  return [
    ...removed.map((file) => ({ file, type: "delete" as const, counterpart: addedAt?.get(file.location) })),
    ...added.map((file) => ({ file, type: "insert" as const, counterpart: removedAt?.get(file.location) })),
  ];
}

function feedFile(
  source: DeltaSource,
  metadata: TableMetadata,
  commit: Commit,
  { file, type, counterpart }: ChangedFile,
): ScanFile {
  if (file.native.partitionValues === undefined && metadata.partitionFields.length > 0) {
    throw unsupported(
      `Version ${commit.version} removes ${file.location} without its partition values.`,
      "Read these changes with Spark.",
    );
  }
  // The table may have been partitioned differently when the file was written.
  const partition = metadata.fields.flatMap((field): [number, Value][] => {
    const value = partitionValue(file, field, metadata);
    return value === undefined ? [] : [[field.id, value]];
  });
  const constants = new Map([
    ...partition,
    [COMMIT_VERSION.id, BigInt(commit.version)],
    [COMMIT_TIMESTAMP.id, BigInt(commit.timestampMs) * 1000n],
  ]);
  if (type !== undefined) constants.set(CHANGE_TYPE.id, type);

  async function unchangedRows(other: LogFile): Promise<BigInt64Array> {
    const count = recordCount(file) ?? recordCount(other);
    if (count === undefined)
      throw unsupported(
        `${file.location} has a deletion vector but no row count.`,
        "Read these changes with Spark.",
      );
    const changed = new Set(await readVector(source, other));
    for (const position of await readVector(source, file)) changed.delete(position);
    return BigInt64Array.from({ length: count }, (_, position) => BigInt(position)).filter(
      (position) => !changed.has(position),
    );
  }
  const whole = scanFileOf(source, file, metadata);
  return {
    ...whole,
    constants,
    deletionVector: counterpart === undefined ? whole.deletionVector : () => unchangedRows(counterpart),
  };
}

/** The changes are read with the schema of the last version. */
export async function changeFeed(
  source: DeltaSource,
  from: VersionSelector,
  to: VersionSelector | undefined,
  signal: AbortSignal,
): Promise<Scan> {
  const first = await resolveVersion(source, from, signal, "first");
  const last = await resolveVersion(source, to, signal);
  if (first > last)
    throw invalid(
      `The changes would start at version ${first} and end at ${last}.`,
      "Give the earlier one first.",
    );
  const versions = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const commits = await readCommits(source, versions, signal);
  const { metadata, protocol } = await snapshotAt(source, last);
  const physicalNames = (other: TableMetadata): string[] =>
    other.fields.map((field) => physicalName(field, other.mapping));

  let metadataThen = (await snapshotAt(source, first)).metadata;
  for (const { actions, version } of commits) {
    for (const native of actionsOf(actions, "metaData"))
      metadataThen = decoding(logFile(source.root, version, "json"), () => metadataFrom(native, protocol));
    if (!isEnabled(metadataThen, CHANGE_FEED)) {
      throw notFound(
        `Changes were not recorded for version ${version}.`,
        `They are recorded only while the property ${CHANGE_FEED} is true.`,
      );
    }
    if (physicalNames(metadataThen).some((name) => !physicalNames(metadata).includes(name))) {
      throw invalid(
        `Version ${version} has columns that version ${last} lacks.`,
        "Read the changes before and after that schema change separately.",
      );
    }
  }

  const fields = [...metadata.fields, ...FEED_FIELDS];
  return {
    storage: source.storage,
    fields,
    identify: columnIdentifier(fields, metadata.mapping),
    async *files(_filter, scanSignal) {
      for (const commit of commits) {
        const changed = changedFiles(source.root, commit);
        const files = changed.map(({ file }) => file);
        await ensureNotVacuumed(source, commit.version, files, scanSignal);
        for (const change of changed) yield feedFile(source, metadata, commit, change);
      }
    },
  };
}
