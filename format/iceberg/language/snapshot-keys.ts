// Snapshots, their summaries, and the branches and tags that point at them.
import type { Descriptor } from "../../common/language/language";
import {
  type Descriptors,
  duration,
  filePath,
  list,
  lookUp,
  map,
  notOffered,
  number,
  quotedNumber,
  record,
  scalarOf,
  size,
  text,
  textAt,
  time,
  withHeading,
} from "../../common/language/descriptors";
import { joinDescription } from "../../model/outline";
import { snapshotLine, snapshotNames } from "./descriptions";
import type { Facts } from "./facts";
import { SCHEMA, SNAPSHOT, defines, refersTo } from "./ids";
import { since } from "./schema-keys";

export const EXPIRED = "Expiring a snapshot deletes the files that no other snapshot needs.";

/** The path of a manifest list or a manifest, which is decoded as part of a snapshot. */
export function avroPath(kind: "manifest-list" | "manifest", meaning?: string): Descriptor<Facts> {
  return filePath(meaning, EXPIRED, (path, { facts, parent }) => {
    const { table, resolve } = facts;
    const location = resolve(path);
    const id =
      facts.snapshotId ?? textAt(parent?.node, "snapshot-id") ?? textAt(parent?.parent?.node, "snapshot-id");
    if (location === undefined) return undefined;
    if (table === undefined || id === undefined) return { location, isData: true };
    return { location, view: { table, kind: `${kind}:${id}`, location } };
  });
}

/** The counts of one thing that a summary may have. `gone` is the word that its key uses for removal. */
function counts(
  noun: string,
  things: string,
  gone: string,
  { hasTotal = true, descriptor = number } = {},
): Descriptors<Facts> {
  return {
    [`added-${noun}`]: quotedNumber(descriptor(`${things} that this snapshot added.`)),
    [`${gone}-${noun}`]: quotedNumber(descriptor(`${things} that this snapshot removed.`)),
    ...(hasTotal && {
      [`total-${noun}`]: quotedNumber(descriptor(`${things} in the table at this snapshot.`)),
    }),
  };
}

const SUMMARY_KEYS: Descriptors<Facts> = {
  operation: text("The kind of change, by which readers of changes and clean-up jobs can skip a snapshot.", {
    append: "Only adds data files.",
    replace: "Swaps files for others with the same rows, as compaction does.",
    overwrite: "Both adds and removes rows.",
    delete: "Only removes rows, by dropping data files or adding delete files.",
  }),
  ...counts("data-files", "Data files", "deleted"),
  ...counts("records", "Rows, before any delete file applies, in the data files", "deleted"),
  ...counts("files-size", "Bytes of the data and delete files", "removed", { descriptor: size }),
  ...counts("delete-files", "Delete files and deletion vectors", "removed"),
  ...counts("position-deletes", "Deletes by row position", "removed"),
  ...counts("equality-deletes", "Deletes by column values", "removed"),
  ...counts("position-delete-files", "Position delete files", "removed", { hasTotal: false }),
  ...counts("equality-delete-files", "Equality delete files", "removed", { hasTotal: false }),
  ...counts("dvs", "Deletion vectors", "removed", { hasTotal: false }),
  "deleted-duplicate-files": text("Removed files that the manifests had listed more than once."),
  "changed-partition-count": text("Partitions that gained or lost a file."),
  "manifests-created": text("Manifests that this snapshot wrote."),
  "manifests-kept": text("Manifests that it took over unchanged."),
  "manifests-replaced": text("Manifests that it rewrote."),
  "entries-processed": text("Manifest entries that it went through while rewriting."),
  "wap.id": text("Names a write that is staged for audit, and not yet published."),
  "published-wap-id": text("The staged write that this snapshot published."),
  "source-snapshot-id": quotedNumber(
    refersTo(SNAPSHOT, "The snapshot that this one was cherry-picked from."),
  ),
  "engine-name": text("The engine that committed the snapshot."),
  "engine-version": text("That engine's version."),
};

const ENGINE_KEYS: Descriptors<Facts> = {
  "iceberg-version": text("The Iceberg library that committed the snapshot."),
  "app-id": text("The job that committed the snapshot."),
  "spark.app.id": text("The Spark application that committed the snapshot."),
  trino_query_id: text("The Trino query that committed the snapshot."),
  trino_user: text("The user who ran that query."),
  "flink.job-id": text("The Flink job that committed the snapshot."),
  "flink.operator-id": text("The operator in that job."),
  "flink.max-committed-checkpoint-id": text(
    "The job's last committed checkpoint. After a restart it skips those up to this.",
  ),
  "replace-partitions": text("Whether the write replaced every partition that it wrote to."),
};

export const SNAPSHOT_OBJECT = withHeading(
  record<Facts>(undefined, {
    "snapshot-id": {
      ...defines(SNAPSHOT, "The snapshot's id: a random 64-bit number, which says nothing of order."),
      hint: ({ node, facts }) => snapshotNames(scalarOf(node) ?? "", facts).join(", "),
    },
    "parent-snapshot-id": refersTo(SNAPSHOT, "The snapshot that this one was built on. It may have expired."),
    "sequence-number": since(
      2,
      number("The commit's place in order, which decides what rows a delete file applies to."),
    ),
    "timestamp-ms": time("When the snapshot was made, in milliseconds since 1970."),
    summary: {
      ...record(
        "What the commit did, and the table's totals after it. Every value is a string.",
        SUMMARY_KEYS,
      ),
      other: (key) => lookUp(ENGINE_KEYS, key),
    },
    "manifest-list": avroPath("manifest-list", "The Avro file that lists the snapshot's manifests."),
    manifests: notOffered(
      list("The snapshot's manifests, in version 1 only, in place of a manifest list.", avroPath("manifest")),
    ),
    "schema-id": refersTo(
      SCHEMA,
      "The schema that was current when the snapshot was made. Time travel reads with it.",
    ),
    "first-row-id": since(3, number("The first row id that the snapshot could give out.")),
    "added-rows": since(3, number("At most how many row ids the snapshot gave out.")),
    "key-id": since(3, text("The encryption key that protects the manifest list's own key.")),
  }),
  ({ node, facts }) => {
    const id = textAt(node, "snapshot-id") ?? "?";
    return {
      kind: "version",
      name: id,
      detail: joinDescription(snapshotNames(id, facts).join(", "), snapshotLine(node)),
      isLeaf: true,
    };
  },
);

export const REFS = map(
  "Branches and tags, by name. `main` is the branch at the current snapshot.",
  withHeading(
    record<Facts>("A branch or a tag.", {
      "snapshot-id": refersTo(SNAPSHOT, "The snapshot that is tagged, or the newest one of the branch."),
      type: text("The kind of reference.", {
        branch: "Moves on with each commit to it.",
        tag: "Stays at one snapshot.",
      }),
      "min-snapshots-to-keep": number("How many of the branch's snapshots expiry keeps at any age."),
      "max-snapshot-age-ms": duration("The age at which the branch's snapshots may expire."),
      "max-ref-age-ms": duration(
        "How old its snapshot may be before expiry drops the reference. `main` is never dropped.",
      ),
    }),
    ({ key = "", node }) => ({
      kind: "version",
      name: key,
      detail: joinDescription(textAt(node, "type"), textAt(node, "snapshot-id")),
    }),
  ),
);
