// All that the client knows about table formats.
import type { FormatName } from "../server/protocol";

interface FormatTraits {
  /** A file that matches one of these marks a table. */
  readonly markers: readonly string[];
  /** The editor language of the format's own files. */
  readonly language: string;
  /** Files that the server lints, whatever their language, if their content is the format's. */
  readonly lookalikes: string;
  /** What the format's users call one commit. */
  readonly versionNoun: string;
}

export const FORMATS: Readonly<Record<FormatName, FormatTraits>> = {
  iceberg: {
    markers: ["**/metadata/*.metadata.json", "**/metadata/*.metadata.json.gz"],
    language: "iceberg-metadata",
    lookalikes: "**/*metadata.json",
    versionNoun: "Snapshot",
  },
};

/** The branch that holds a table's current version, and cannot be dropped. */
export const MAIN_BRANCH = "main";
