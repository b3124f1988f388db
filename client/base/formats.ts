// All that the client knows about table formats.
import type { FormatName } from "../../server/protocol";

interface FormatTraits {
  readonly title: string;
  /** A file that matches one of these marks a table. */
  readonly markers: readonly string[];
  /** The editor language of the format's own files. */
  readonly language: string;
  /** A pattern for files outside `markers`, which the server lints if their content is in this format. */
  readonly otherFiles?: string;
  /** The key in `TableSummary.facts` of the current metadata file, in a format that has one. */
  readonly currentFileFact?: string;
  /** What the format's users call one commit. */
  readonly versionNoun: string;
  /** Whether versions count up from 0, so that people know them by their numbers. */
  readonly numbersVersions: boolean;
  /** The command that makes an earlier version current again, under the name that the format gives it. */
  readonly rollBack: { readonly name: string; readonly title: string };
  /** Whether a table can be partitioned by a transform of a column, and not only by the column itself. */
  readonly hasTransforms: boolean;
  readonly hasRefs: boolean;
  /** The job that frees the files of earlier versions. */
  readonly expiry: {
    readonly kind: "expire-snapshots" | "vacuum";
    readonly noun: string;
    readonly button: string;
  };
  /** The job that removes orphans. */
  readonly orphanRemoval: {
    readonly kind: "remove-orphans" | "vacuum";
    readonly command: "removeOrphanFiles" | "vacuum";
  };
  /** The options that make a sorting compaction rewrite every file, not only the small ones. */
  readonly reorderOptions: Readonly<Record<string, string>>;
}

export const FORMATS: Readonly<Record<FormatName, FormatTraits>> = {
  iceberg: {
    title: "Apache Iceberg",
    markers: ["**/metadata/*.metadata.json", "**/metadata/*.metadata.json.gz"],
    language: "iceberg-metadata",
    otherFiles: "**/*metadata.json",
    currentFileFact: "Metadata file",
    versionNoun: "Snapshot",
    numbersVersions: false,
    rollBack: { name: "rollBack", title: "Roll Back" },
    hasTransforms: true,
    hasRefs: true,
    expiry: { kind: "expire-snapshots", noun: "expiry", button: "Preview Expiry" },
    orphanRemoval: { kind: "remove-orphans", command: "removeOrphanFiles" },
    reorderOptions: { "rewrite-all": "true" },
  },
  delta: {
    title: "Delta Lake",
    markers: ["**/_delta_log/*.json", "**/_delta_log/*.checkpoint*.parquet"],
    language: "delta-log",
    versionNoun: "Version",
    numbersVersions: true,
    rollBack: { name: "restore", title: "Restore" },
    hasTransforms: false,
    hasRefs: false,
    expiry: { kind: "vacuum", noun: "VACUUM", button: "Preview Vacuum…" },
    orphanRemoval: { kind: "vacuum", command: "vacuum" },
    reorderOptions: {},
  },
};

/** The format of a new table when none is given, as in CREATE TABLE. */
export const DEFAULT_FORMAT: FormatName = "iceberg";

/** The branch that holds a table's current version, and cannot be dropped. */
export const MAIN_BRANCH = "main";
