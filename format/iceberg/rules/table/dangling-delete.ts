import { groupBy } from "../../../base/collections";
import { isUnpartitioned } from "../../metadata/partitioning";
import { specWithId } from "../../metadata/source";
import { isInRange } from "../../scan/delete-index";
import { fileText, moreCasesText, relatedFiles } from "./walk/site";
import { deleteTargetsOf, misspeltIn } from "./walk/delete-targets";
import type { IcebergTableRule, LiveFile, Visit } from "./walk/visit";

export const danglingDelete: IcebergTableRule = {
  code: "dangling-delete",
  severity: "info",
  depth: "files",
  explanation:
    "A delete file or deletion vector that applies to no live data file changes no result, but slows planning " +
    "and takes space. Some engines leave them behind when they compact.",

  *check(visit) {
    if (visit.kind !== "head" || visit.live.every(({ content }) => content === "data") || !visit.isSound())
      return;
    const dangling = danglingIn(visit);
    const [first] = dangling;
    if (first === undefined) return;
    yield {
      at: visit.site.at,
      key: first.key,
      related: relatedFiles(first.site),
      message: `The ${fileText(first.site)} applies to no data file of ${visit.site.owner.text}.${moreCasesText(dangling.length, "delete")} Engines still plan with it. Compact with the option remove-dangling-deletes.`,
    };
  },
};

function danglingIn(head: Visit<"head">): LiveFile[] {
  const { source } = head.site.owner;
  const oldestFirst = head.live
    .filter(({ content }) => content === "data")
    .sort((left, right) => Number(left.sequenceNumber - right.sequenceNumber));
  const byPartition = groupBy(oldestFirst, ({ partitionKey }) => partitionKey);

  // Misspelt deletes have their own rule, because removing them is the wrong remedy.
  const misspelt = new Set(misspeltIn(head).map(({ deletes }) => deletes));
  const positions = deleteTargetsOf(head).filter(({ deletes, targets }) => {
    if (misspelt.has(deletes)) return false;
    if (targets !== undefined) return targets.length === 0;
    const first = byPartition
      .get(deletes.partitionKey)
      ?.find((data) => data.sequenceNumber > deletes.sequenceNumber || isInRange(data.path, deletes.targets));
    return first === undefined || first.sequenceNumber > deletes.sequenceNumber;
  });
  const equalities = head.live.filter(({ content, specId, partitionKey, sequenceNumber }) => {
    if (content !== "equality-deletes") return false;
    const isGlobal = isUnpartitioned(specWithId(source, specId));
    const oldest = (isGlobal ? oldestFirst : byPartition.get(partitionKey))?.[0];
    return oldest === undefined || oldest.sequenceNumber >= sequenceNumber;
  });
  return [...positions.map(({ deletes }) => deletes), ...equalities];
}
