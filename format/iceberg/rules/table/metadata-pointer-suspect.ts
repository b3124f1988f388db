import { listText } from "../../../base/display";
import type { VersionedFile } from "../../../common/table-folder";
import { quoted } from "../../../model/finding";
import { joinLocation } from "../../../storage/location";
import { HINT_FILE } from "../../metadata/file-names";
import { REPAIR } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

export const metadataPointerSuspect: IcebergTableRule = {
  code: "metadata-pointer-suspect",
  severity: "warning",
  depth: "files",
  explanation:
    "With no catalog, engines find the current version from `version-hint.text` and the names of the metadata " +
    "files. Some trust the hint alone, so it should hold the newest version's number. Two files that claim the " +
    "highest version leave each engine to pick one. That goes for a copy of a catalog's table too. The hint may be absent.",

  *check(visit) {
    if (visit.kind !== "folder") return;
    const { at, folder, files, hint, isCopy } = visit;
    const hasCatalog = files.some(({ naming }) => naming === "catalog");
    // A catalog says which file is current, but a copy of its table no longer has the catalog.
    if (hasCatalog && !isCopy) return;
    const newest = files.filter(({ version }) => version === files[0]?.version).map(({ name }) => name);
    if (newest.length > 1) {
      yield {
        at,
        related: newest.map((name) => ({
          location: joinLocation(folder, name),
          message: "Claims the highest version",
          path: [],
        })),
        message: `${listText(newest)} all claim the highest version. Engines may each read a different one, and the next commit loses the other's changes. Compare them, and move the stray one out of the folder.`,
      };
    }
    const problem = hint === undefined || hasCatalog ? undefined : hintProblem(hint, files);
    if (problem === undefined) return;
    yield {
      at,
      related: [{ location: joinLocation(folder, HINT_FILE), message: "The version hint" }],
      message: `${HINT_FILE} ${problem}. ${isCopy ? `Write ${files[0]?.version ?? 1} in it` : `Correct it with ${REPAIR}`}.`,
    };
  },
};

function hintProblem(hint: string, files: readonly VersionedFile[]): string | undefined {
  if (!/^\s*\d+\s*$/.test(hint))
    return `holds ${quoted(hint)}, which is no version. Engines that trust it alone cannot load the table`;
  const version = Number(hint);
  if (!files.some((file) => file.version === version))
    return `names version ${version}, which has no metadata file. Engines cannot load the table`;
  const [newest] = files;
  if (newest === undefined || newest.version === version) return undefined;
  return `names version ${version}, but ${newest.name} exists. Engines that trust it alone read an old version`;
}
