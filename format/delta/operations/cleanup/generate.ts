// GENERATE symlink_format_manifest. It commits nothing, so Apply uses whichever version is then the newest.
import { countText } from "../../../base/display";
import { TABLE_REPLACED } from "../../../common/cleanup/plan";
import { changePlan } from "../../../common/plans";
import { comparisonOfRows } from "../../../common/preview/comparison";
import { NO_RESULT } from "../../../model/result";
import type { Outcome, Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { relativeLocation } from "../../../storage/location";
import {
  MANIFEST_FOLDER,
  SYMLINK_MANIFESTS,
  keepsManifests,
  manifestsOf,
  storedManifests,
  updateManifests,
} from "../../commit/symlink-manifests";
import type { DeltaSource } from "../../log/source";
import { reload, tableIdOf } from "./listing";

function amountText({ root, snapshot }: DeltaSource): string {
  const manifests = countText(manifestsOf(root, snapshot).size, "symlink manifest");
  return `${manifests} for the ${countText(snapshot.files.size, "data file")} of version ${snapshot.version}`;
}

export async function planManifests(source: DeltaSource): Promise<Plan> {
  const { root, snapshot } = source;
  const wanted = manifestsOf(root, snapshot);
  const outdated = (await storedManifests(source)).filter((location) => !wanted.has(location));

  async function apply({ signal, report }: Work): Promise<Outcome> {
    const current = await reload(source, "generate-manifests");
    if (tableIdOf(current) !== tableIdOf(source)) return TABLE_REPLACED;
    signal.throwIfAborted();
    report({ message: "Writing symlink manifests" });
    await updateManifests(current, undefined);
    return { kind: "committed", summary: `Wrote ${amountText(current)}.`, result: NO_RESULT };
  }

  return changePlan(apply, NO_RESULT, {
    summary: `Write ${amountText(source)}.`,
    comparisons: [
      comparisonOfRows("Symlink manifests", { path: "string", "data files": "int" }, [
        ...Array.from(wanted, ([location, files]) => ({
          after: [relativeLocation(root, location) ?? location, files.length],
        })),
        ...outdated.map((location) => ({ before: [relativeLocation(root, location) ?? location, null] })),
      ]),
    ],
    details: [
      `They go in ${MANIFEST_FOLDER}, in place of those that are there. The log and the data files do not change.`,
      ...(outdated.length === 0
        ? []
        : [`Deletes ${countText(outdated.length, "manifest")} of partitions that have no files.`]),
    ],
    warnings: keepsManifests(snapshot.metadata.configuration)
      ? []
      : [`Later commits will not update them, unless ${SYMLINK_MANIFESTS} is set to true.`],
  });
}
