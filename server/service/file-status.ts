// Whether a table depends on one of its metadata files, and which of the file's words a repair would correct.
import { identifierAt } from "../../format/catalogs/operations/changes";
import { fileStatusOf, owningTable } from "../../format/features/lint/table-files";
import type { FileStatus } from "../../format/model/version";
import type { Work } from "../../format/model/work";
import { fileName, normalizeLocation } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { formatNamed } from "../../format/tables/formats";
import type { Connections } from "../connections/connections";
import { ownerFinder } from "../connections/owners";
import { type Route, routeThrough } from "../connections/routes";
import type { Correction } from "../protocol";

/** The metadata file that a catalog points at, which need not load. Undefined if the catalog keeps no such pointer. */
export async function pointedFile({ entry }: Route): Promise<string | undefined> {
  const pointer = entry?.catalog.pointer?.(identifierAt(entry));
  return pointer && normalizeLocation((await pointer.read()).current);
}

/** A catalog that holds the table overrules the folder, whose highest-numbered file may be of a commit that failed. */
export async function statusOf(
  storage: Storage,
  file: string,
  connections?: Connections,
): Promise<FileStatus> {
  const [status, root] = [await fileStatusOf(storage, file), owningTable(file)?.root];
  if (status === "loose" || root === undefined || connections === undefined) return status;
  const owner = await ownerFinder(connections)(root);
  const current = owner && "connection" in owner ? await pointedFile(await routeThrough(owner)) : undefined;
  if (current === undefined) return status;
  // The catalog may reach the folder through a link.
  return fileName(current) === fileName(file) ? "current" : "earlier";
}

export async function correctionsIn(storage: Storage, file: string, work: Work): Promise<Correction[]> {
  const owner = owningTable(file);
  const fixes = owner ? await formatNamed(owner.format).fixesIn(storage, owner.root, file, work) : [];
  return fixes.flatMap(({ rule, title, corrects }) =>
    corrects === undefined ? [] : [{ rule, title, corrects }],
  );
}
