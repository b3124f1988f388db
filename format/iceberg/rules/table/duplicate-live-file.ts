import { groupBy } from "../../../base/collections";
import { present } from "../../../base/errors";
import { fileText, locatedAt, moreCasesText, relatedFiles } from "./walk/site";
import type { IcebergTableRule, LiveFile } from "./walk/visit";

export const duplicateLiveFile: IcebergTableRule = {
  code: "duplicate-live-file",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "A data file that is live twice in one snapshot has its rows read twice. A repeated delete file is a " +
    "warning, as it deletes the same rows again. Deletion vectors may share a Puffin file at different offsets.",

  *check(visit) {
    if (visit.kind !== "head") return;
    const firsts = new Map<string, LiveFile>();
    const repeats: { first: LiveFile; again: LiveFile }[] = [];
    for (const again of visit.live) {
      // Two spellings of a path are one file.
      const key = `${again.site.location}${again.key.slice(again.path.length)}`;
      const first = firsts.get(key);
      if (first === undefined) firsts.set(key, again);
      else repeats.push({ first, again });
    }
    // A commit that landed twice repeats a whole manifest.
    for (const [key, group] of groupBy(repeats, ({ again }) => again.site.parent?.location)) {
      const { first, again } = present(group[0], "a repeated file");
      const isData = again.content === "data";
      const harm = isData ? "Queries return its rows twice" : "Engines read it twice, and some refuse to";
      const other = first.site.parent === again.site.parent ? [] : relatedFiles(first.site).slice(-2, -1);
      yield {
        ...locatedAt(again.site),
        at: visit.site.at,
        key,
        related: [
          ...relatedFiles(again.site),
          ...other.map((file) => ({ ...file, message: "The other manifest that lists it" })),
        ],
        ...(isData ? {} : { severity: "warning" }),
        message: `The ${fileText(again.site)} is live twice in ${visit.site.owner.text}.${moreCasesText(group.length, "file")} ${harm}. Roll back to a snapshot from before it was added again.`,
      };
    }
  },
};
