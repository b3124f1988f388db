// What is wrong with a table, and what maintenance it is due.
import type { JsonPath } from "../../format/codec/json/node";
import type { Health } from "../../format/features/health/health";
import type { StorageUsage } from "../../format/features/health/storage-usage";
import type { Severity } from "../../format/model/finding";
import type { DocumentRef } from "../../format/model/outline";
import type { FileStatus, FormatName } from "../../format/model/version";
import { type ProgressParams, type TableParams, request } from "./request";

/** All four start at 1, and the end is exclusive. */
export type FileRange = Readonly<Record<"line" | "column" | "endLine" | "endColumn", number>>;

export interface FileFinding extends FileRange {
  readonly rule: string;
  readonly severity: Severity;
  readonly path: string;
  readonly message: string;
  /** For a table rule's finding, the entry that it is shown on, however the file is formatted. */
  readonly entry?: JsonPath;
  readonly related?: readonly (Partial<FileRange> & {
    readonly path: string;
    readonly message: string;
    readonly document?: DocumentRef;
  })[];
}

export interface TableFindings {
  /** The table's folder. */
  readonly root: string;
  /** The address to use in requests, when its folder is not on this machine. */
  readonly address?: string;
  readonly format: FormatName;
  readonly findings: readonly FileFinding[];
}

/**
 * Checks a table's current version, which may be too damaged to open, and publishes the findings as diagnostics.
 * `deep` adds the rules that scan rows.
 */
export const lintRequest = request<TableParams & ProgressParams & { readonly deep: boolean }, TableFindings>(
  "lint",
);

/** Only the language server sends this and the next. `location` is a metadata file or a commit on this machine. */
export const fileStatusRequest = request<{ readonly location: string }, FileStatus>("fileStatus");

export interface Correction {
  readonly rule: string;
  /** As a repair's `fix` takes it. */
  readonly title: string;
  /** The misspelt word. */
  readonly corrects: string;
}

/** The misspelt words of a stored file that a repair would correct. */
export const correctionsRequest = request<{ readonly location: string }, readonly Correction[]>(
  "corrections",
);

/** What maintenance the table is due, judged from its metadata. */
export const healthRequest = request<TableParams & ProgressParams, Health>("health");

/** Where every byte under the table goes. It lists the whole folder, and reads the metadata of every version. */
export const storageUsageRequest = request<TableParams & ProgressParams, StorageUsage>("storageUsage");
