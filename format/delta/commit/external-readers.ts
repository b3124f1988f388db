// Readers that do not know Delta see a table through UniForm or symlink manifests. A commit must not leave those stale.
import { type Refusal, asTableError } from "../../base/errors";
import { type ChangeKind, traitsOf } from "../../model/operation-traits";
import type { Log, Snapshot } from "../log/replay";
import type { DeltaSource } from "../log/source";
import { keepsManifests, manifestRefusal, updateManifests } from "./symlink-manifests";

const UNIFORM_FORMATS = "delta.universalFormat.enabledFormats";

/** Such as `iceberg,hudi`. Empty for a table without UniForm. */
export function uniFormFormats({ metadata }: Snapshot): string {
  return metadata.configuration.get(UNIFORM_FORMATS)?.trim() ?? "";
}

export function uniFormRefusal(snapshot: Snapshot): Refusal | undefined {
  const formats = uniFormFormats(snapshot);
  if (formats === "") return undefined;
  return {
    message: `The table is also read as ${formats}, through UniForm. Lakescope cannot write that metadata, so those readers would keep seeing the old rows.`,
    remedy: `Make the change with Spark, or unset ${UNIFORM_FORMATS} if nobody reads the table that way.`,
    isLimit: true,
  };
}

export function externalReaderRefusal(snapshot: Snapshot, kind: ChangeKind): Refusal | undefined {
  const { configuration } = snapshot.metadata;
  if (kind === "generate-manifests") return manifestRefusal(configuration, snapshot.files.values());
  // Neither changes what those readers see, and properties must stay settable so that either can be turned off.
  const { changes } = traitsOf(kind);
  if (changes === "housekeeping" || changes === "properties") return undefined;
  return (
    uniFormRefusal(snapshot) ??
    (keepsManifests(configuration) ? manifestRefusal(configuration, snapshot.files.values()) : undefined)
  );
}

/** Runs once `after` is committed, and so never throws. It returns a failure for the caller to report. */
export async function updateManifestsAfterCommit(
  log: Pick<Log, "storage" | "root">,
  before: DeltaSource | undefined,
  after: Snapshot,
): Promise<Refusal | undefined> {
  if (!keepsManifests(after.metadata.configuration)) return undefined;
  try {
    await updateManifests(log, before);
    return undefined;
  } catch (error) {
    const { message, remedy } = asTableError(error);
    return {
      message: `Version ${after.version} is committed, but its symlink manifests were not all written, so their readers may see old rows. ${message}`,
      remedy: `${remedy} Then run GENERATE symlink_format_manifest FOR TABLE t.`,
    };
  }
}
