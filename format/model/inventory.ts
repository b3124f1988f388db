// Every file under a table's folder, by what uses it. Clean-up and the Storage tab classify files in the same way.
import type { StoredFile } from "../storage/storage";

export const STORAGE_CATEGORIES = [
  "live",
  "deletes",
  "history",
  "refs",
  "metadata",
  "orphans",
  "quarantine",
] as const;

/**
 * `live` and `deletes` are the current version's data and delete files. `refs` are such files that it does not use,
 * but the head of a tag or of another branch does. `history` are those that only other versions use. `metadata` is
 * the format's own files, and the hidden ones that clean-up never touches.
 */
export type StorageCategory = (typeof STORAGE_CATEGORIES)[number];

export interface InventoryFile extends StoredFile {
  readonly category: StorageCategory;
  /** In the category `refs`, the tags and branches that hold it. */
  readonly heldBy?: readonly string[];
}

/** The effect of an expiry or a VACUUM that keeps only what is from `cutoffMs` or later. The counts are cumulative. */
export interface RetentionCutoff {
  readonly cutoffMs: number;
  readonly versionsLost: number;
  readonly filesFreed: number;
  readonly bytesFreed: number;
}

export interface Inventory {
  readonly root: string;
  readonly files: readonly InventoryFile[];
  /** The files that the table uses outside its folder, which clean-up leaves alone. */
  readonly filesOutside: number;
  /** One for each cutoff at which the effect changes, oldest first. */
  readonly retention: readonly RetentionCutoff[];
  /** How far back the table's own settings keep versions. */
  readonly retentionMs: number;
  /** How old an orphan must be before clean-up removes it, by default. */
  readonly orphanAgeMs: number;
}

/** The files that one run of clean-up moved to the quarantine. */
export interface QuarantineBatch {
  readonly id: string;
  readonly createdMs: number;
  readonly files: number;
  readonly bytes: number;
}
