// One Parquet, Avro or Puffin file.
import type { FileKind, SectionHeading, SectionName } from "../../format/features/files/data-file";
import type { PageRequest } from "../../format/model/outline";
import type { RowsQuery, RowsParams, RowsPage, RowCount } from "./browsing";
import { request } from "./request";

interface FileParams {
  /** The path of one Parquet, Avro or Puffin file. */
  readonly location: string;
}

export interface FileSummary extends FileParams {
  readonly kind: FileKind;
  /** Differs whenever the file has changed. */
  readonly revision: string;
  readonly description: string;
  readonly sections: readonly SectionHeading[];
}

/** Opens a file by its header or footer alone. */
export const fileRequest = request<FileParams, FileSummary>("file");

export interface FileQuery extends FileParams, Pick<RowsQuery, "filter" | "dialect"> {
  readonly section: SectionName;
}

export type FileRowsParams = FileQuery & PageRequest & Pick<RowsParams, "sort">;

/** One page of a section, as `lakescope/rows` gives one of a table. */
export const fileRowsRequest = request<FileRowsParams, RowsPage>("fileRows");

export const fileCountRequest = request<FileQuery, Pick<RowCount, "rows">>("fileCount");
