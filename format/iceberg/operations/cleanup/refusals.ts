import type { Refusal } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import { type ChangeKind, traitsOf } from "../../../model/operation-traits";
import type { Metadata } from "../../metadata/metadata";
import { MAX_REF_AGE, MAX_SNAPSHOT_AGE, MIN_SNAPSHOTS } from "../../metadata/retention";
import { integerProperty } from "../../metadata/settings";
import type { TableSource } from "../../metadata/source";

/** Falling back on a default, or ignoring a ref, could expire what was meant to be kept. */
function policyRefusal(metadata: Metadata): Refusal | undefined {
  const key = [MAX_SNAPSHOT_AGE, MIN_SNAPSHOTS, MAX_REF_AGE].find(
    (each) => metadata.properties.has(each) && integerProperty(metadata, each) === undefined,
  );
  if (key !== undefined) {
    return {
      message: `${key} is "${metadata.properties.get(key) ?? ""}", so it is unclear which snapshots must be kept.`,
      remedy: "Set it to a whole number, or unset it.",
    };
  }
  const [name, ref] =
    [...metadata.refs].find(([, { snapshotId }]) => !metadata.snapshots.has(snapshotId)) ?? [];
  return (
    ref && {
      message: `The ${ref.type} ${name ?? ""} names snapshot ${ref.snapshotId}, which is not listed, so it is unclear what it keeps.`,
      remedy: `Run Repair Table, or drop the ${ref.type}.`,
      ...inEditor("repairTable"),
    }
  );
}

export function cleanUpRefusal(
  { metadata, deleteRefusal }: TableSource,
  kind: ChangeKind,
): Refusal | undefined {
  // Maintenance skips the steps that are refused, and runs the rest.
  const deletes = traitsOf(kind).deletesFiles !== false && kind !== "maintain";
  if (deletes && deleteRefusal !== undefined) return deleteRefusal;
  if (deletes && (metadata.properties.get("gc.enabled") ?? "true").toLowerCase() !== "true") {
    return {
      message: "The table has gc.enabled off, which says that other tables may use its files.",
      remedy: "If none does, set gc.enabled to true first.",
    };
  }
  return kind === "expire-snapshots" ? policyRefusal(metadata) : undefined;
}
