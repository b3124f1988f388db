import { partitionText } from "../../metadata/partitioning";
import { specWithId } from "../../metadata/source";
import { ROLL_BACK, escaped, fileText, locatedAt, relatedFiles } from "./walk/site";
import { deleteTargetsOf } from "./walk/delete-targets";
import type { IcebergTableRule, LiveFile } from "./walk/visit";

export const deleteScopeMismatch: IcebergTableRule = {
  code: "delete-scope-mismatch",
  severity: "error",
  depth: "files",
  explanation:
    "A position delete or deletion vector applies only within its own partition spec and partition. When it " +
    "names a data file in another, some engines apply it and some do not. The targets of a delete file that " +
    "names several data files are known only from a check of rows.",

  *check(visit) {
    if (visit.kind !== "head") return;
    for (const { deletes, targets } of deleteTargetsOf(visit)) {
      const data = targets?.find(({ partitionKey }) => partitionKey !== deletes.partitionKey);
      // An error in either's partition is the cause, and has been reported.
      if (data === undefined || [data.site, data.site.parent, deletes.site.parent].some(visit.hasError))
        continue;
      yield {
        ...locatedAt(deletes.site),
        at: visit.site.at,
        related: [
          ...relatedFiles(deletes.site),
          { location: data.site.location, message: "The data file that it names" },
        ],
        message: `The ${fileText(deletes.site)} is in ${scopeText(deletes)}, but deletes from the ${fileText(data.site)} in ${scopeText(data)}. Some engines ignore it, and return the deleted rows. ${ROLL_BACK}, and delete them again.`,
      };
    }
  },
};

function scopeText({ site, specId, partition }: LiveFile): string {
  const { source } = site.owner;
  const text = partitionText(source.metadata, specWithId(source, specId), partition);
  return text === "" ? `spec ${specId}` : `${escaped(text)} of spec ${specId}`;
}
