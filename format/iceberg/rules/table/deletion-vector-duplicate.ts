import { onlyPathIn } from "../../scan/delete-index";
import { fileText, locatedAt, relatedFiles, shortPath } from "./walk/site";
import type { IcebergTableRule, LiveFile } from "./walk/visit";

export const deletionVectorDuplicate: IcebergTableRule = {
  code: "deletion-vector-duplicate",
  severity: "error",
  depth: "files",
  explanation:
    "A data file has at most one live deletion vector, which holds all its deleted positions. A writer that adds " +
    "a second must merge the first into it, and remove that. Engines refuse to read a file that has two.",

  *check(visit) {
    if (visit.kind !== "head") return;
    const { source, text } = visit.site.owner;
    const firsts = new Map<string, LiveFile>();
    for (const vector of visit.live) {
      const path = vector.isVector ? onlyPathIn(vector.targets) : undefined;
      if (path === undefined) continue;
      const first = firsts.get(path) ?? vector;
      firsts.set(path, first);
      // One vector listed twice is a duplicate file.
      if (first.key === vector.key) continue;
      yield {
        ...locatedAt(vector.site),
        at: visit.site.at,
        key: path,
        related: [
          ...relatedFiles(vector.site),
          { location: first.site.location, message: "The other deletion vector" },
        ],
        message: `The data file ${shortPath(source, source.resolve(path))} has two deletion vectors, in the ${fileText(first.site)} and the ${fileText(vector.site)}. Reading ${text} fails. Roll back to a snapshot from before the second was added.`,
      };
    }
  },
};
