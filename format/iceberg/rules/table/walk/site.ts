// A `Site` is a file of the table, together with how the walk reached it. These helpers describe one in a finding.
import { countText } from "../../../../base/display";
import type { FindingLocation, RelatedFile } from "../../../../common/lint/table-rule";
import { versionedFile } from "../../../../common/table-folder";
import type { DocumentRef } from "../../../../model/outline";
import { fileName, relativeLocation } from "../../../../storage/location";
import { featureRefusal } from "../../../commit/writability";
import type { TableSource } from "../../../metadata/source";

type Role = "manifest list" | "manifest" | "data file" | "delete file" | "Puffin file" | "statistics file";

/** The snapshot through which the walk first reached a file. */
export interface Owner {
  readonly source: TableSource;
  /** Such as `the current snapshot` or `the tag "audit"`. */
  readonly text: string;
  /** A `head` is the snapshot of a ref other than `main`. */
  readonly kind: "current" | "head" | "past";
}

export interface Site {
  readonly owner: Owner;
  readonly role: Role;
  readonly location: string;
  /** The entry of the metadata file that leads to it. */
  readonly at: FindingLocation;
  /** The Avro file that lists it. */
  readonly parent?: Site;
  readonly document?: DocumentRef;
}

export const REPAIR = '"Repair Table"';
export const COMPACT = "compact it with CALL system.rewrite_data_files and the option rewrite-all";
export const REWRITE_MANIFESTS = "Rewrite the manifests, as Spark's rewrite_manifests does";
export const ROLL_BACK = "Roll back to a snapshot from before it was written";

/** A path or a name from a table, on one line. */
export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function shortPath({ root }: TableSource, location: string): string {
  return escaped(relativeLocation(root, location) ?? location);
}

/** Such as `data file data/a.parquet`. */
export function fileText({ role, owner, location }: Site): string {
  return `${role} ${shortPath(owner.source, location)}`;
}

/** A sentence, with a space before it, for when one finding stands for `count` cases. */
export function moreCasesText(count: number, noun: string): string {
  return count > 1 ? ` The same goes for ${countText(count - 1, `more ${noun}`)}.` : "";
}

/** The files that lead to the site, from the manifest list down to the file itself. */
export function relatedFiles(site: Site): RelatedFile[] {
  const { parent, role, location, document } = site;
  const above = parent === undefined ? [] : relatedFiles(parent);
  return [...above, { location, message: `The ${role}`, ...(document && { document }) }];
}

/** The parts of a problem that say where it is. */
export function locatedAt(site: Site): { at: FindingLocation; about: string; related: RelatedFile[] } {
  return { at: site.at, about: site.location, related: relatedFiles(site) };
}

/** A fault in an older snapshot is only a warning, because only time travel reads it. */
export function warningIfPast({ owner }: Site): { severity?: "warning" } {
  return owner.kind === "past" ? { severity: "warning" } : {};
}

/** The remedy for a file that is missing or unreadable. */
export function remedyForLoss({ role, owner }: Site): string {
  if (role === "statistics file") return "Restore it, or compute the table's statistics again.";
  if (owner.kind === "past") return "Restore it, or expire that snapshot.";
  if (owner.kind === "head") return "Restore it, or move or drop that ref.";
  const { source } = owner;
  if (source.isMoved) return "Copy it from the original table, or restore it from a backup.";
  const hasCatalog = versionedFile(fileName(source.metadataFile))?.naming !== "folder";
  if (hasCatalog || featureRefusal(source) !== undefined)
    return "Restore it from a backup, or roll the table back with the engine that writes it.";
  return role === "data file"
    ? `Restore it, or give up its rows: once the file is gone, ${REPAIR} drops its entry.`
    : `Restore it, or return to the last good snapshot with ${REPAIR}.`;
}
