import { escaped, fileText, locatedAt, relatedFiles } from "./walk/site";
import { misspeltIn } from "./walk/delete-targets";
import type { IcebergTableRule } from "./walk/visit";

export const deletePathMismatch: IcebergTableRule = {
  code: "delete-path-mismatch",
  severity: "warning",
  depth: "files",
  explanation:
    "A position delete or deletion vector applies only to the data file whose path it spells exactly. One that " +
    "names a live file with another scheme, host, root or escaping deletes nothing, so rows that a writer meant " +
    "to delete are still read. Where its entry does not give the path, that is known only from a check of rows.",

  *check(visit) {
    if (visit.kind !== "head") return;
    for (const { deletes, spelled, data } of misspeltIn(visit)) {
      yield {
        ...locatedAt(deletes.site),
        at: visit.site.at,
        related: [
          ...relatedFiles(deletes.site),
          { location: data.site.location, message: "The data file that it misses" },
        ],
        message: `The ${fileText(deletes.site)} names ${escaped(spelled)}, but the table spells that data file ${escaped(data.path)}. Its deletes do not apply, and queries return those rows. If they should be gone, delete them again. Then compact the data file, with the option rewrite-all.`,
      };
    }
  },
};
