// Where a file stands in a table, and how findings speak of it.
import { countText } from "../../../../base/display";
import type { FindingLocation, RelatedFile } from "../../../../common/lint/table-rule";
import { versionedFile } from "../../../../common/table-folder";
import type { DocumentRef } from "../../../../model/outline";
import { fileName, relativeLocation } from "../../../../storage/location";
import { featureRefusal } from "../../../commit/writability";
import type { TableSource } from "../../../metadata/source";

export type Role =
  "manifest list" | "manifest" | "data file" | "delete file" | "Puffin file" | "statistics file";

/** The first snapshot by which the walk reached a file. */
export interface Holder {
  readonly source: TableSource;
  /** Such as `the current snapshot` or `the tag "audit"`. */
  readonly text: string;
  /** A `head` is the snapshot of a ref other than `main`. */
  readonly rank: "current" | "head" | "past";
}

export interface Site {
  readonly holder: Holder;
  readonly role: Role;
  readonly location: string;
  /** The entry of the metadata file that leads to it. */
  readonly at: FindingLocation;
  /** The Avro file that lists it. */
  readonly parent?: Site;
  readonly document?: DocumentRef;
}

export const REPAIR = `"Repair Table" (CALL system.repair_table('t'))`;
export const COMPACT = "compact it with CALL system.rewrite_data_files and the option rewrite-all";
export const REWRITE_MANIFESTS = "Rewrite the manifests, as Spark's rewrite_manifests does";
export const ROLL_BACK = "Roll back to a snapshot from before it was written";

/** A path or a name from a table, on one line. */
export function plain(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function shortPath({ root }: TableSource, location: string): string {
  return plain(relativeLocation(root, location) ?? location);
}

/** Such as `data file data/a.parquet`. */
export function named({ role, holder, location }: Site): string {
  return `${role} ${shortPath(holder.source, location)}`;
}

/** A sentence, with a space before it, for when one finding stands for `count` cases. */
export function likewise(count: number, noun: string, plural = `${noun}s`): string {
  return count > 1 ? ` The same goes for ${countText(count - 1, `more ${noun}`, `more ${plural}`)}.` : "";
}

/** From the manifest list down to the file itself. */
export function chainTo(site: Site): RelatedFile[] {
  const { parent, role, location, document } = site;
  const above = parent === undefined ? [] : chainTo(parent);
  return [...above, { location, message: `The ${role}`, ...(document && { document }) }];
}

/** The parts of a problem that say where it is. */
export function blaming(site: Site): { at: FindingLocation; about: string; related: RelatedFile[] } {
  return { at: site.at, about: site.location, related: chainTo(site) };
}

/** A fault that only time travel meets is a warning. */
export function milderInThePast({ holder }: Site): { severity?: "warning" } {
  return holder.rank === "past" ? { severity: "warning" } : {};
}

/** What to do about a file that is lost or beyond reading. */
export function remedyForLoss({ role, holder }: Site): string {
  if (role === "statistics file") return "Restore it, or compute the table's statistics again.";
  if (holder.rank === "past") return "Restore it, or expire that snapshot.";
  if (holder.rank === "head") return "Restore it, or move or drop that ref.";
  const { source } = holder;
  if (source.isMoved) return "Copy it from the original table, or restore it from a backup.";
  if (
    featureRefusal(source) !== undefined ||
    versionedFile(fileName(source.metadataFile))?.naming !== "folder"
  )
    return "Restore it from a backup, or roll the table back with the engine that writes it.";
  return role === "data file"
    ? `Restore it, or give up its rows: once the file is gone, ${REPAIR} drops its entry.`
    : `Restore it, or return to the last good snapshot with ${REPAIR}.`;
}
