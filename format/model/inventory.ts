// Why each file under a table is there. Clean-up deletes by the same accounting that the Storage tab draws.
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

export interface AccountedFile extends StoredFile {
  readonly category: StorageCategory;
  /** In the category `refs`, the tags and branches that hold it. */
  readonly heldBy?: readonly string[];
}

/** What expiry or VACUUM would do if it kept only what is from `cutoffMs` or later. The counts are running totals. */
export interface RetentionStep {
  readonly cutoffMs: number;
  readonly versionsLost: number;
  readonly filesFreed: number;
  readonly bytesFreed: number;
}

export interface Inventory {
  readonly root: string;
  /** Each file once. */
  readonly files: readonly AccountedFile[];
  /** The files that the table uses outside its folder, which clean-up leaves alone. */
  readonly filesOutside: number;
  /** One for each cutoff at which the effect changes, oldest first. */
  readonly retention: readonly RetentionStep[];
  /** How far back the table's own settings keep versions. */
  readonly retentionMs: number;
  /** How old an orphan must be before clean-up takes it by default. */
  readonly orphanAgeMs: number;
}

/** The files that one run of clean-up moved to the quarantine. */
export interface QuarantineBatch {
  readonly id: string;
  readonly createdMs: number;
  readonly files: number;
  readonly bytes: number;
}
