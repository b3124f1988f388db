// What an open document is, for every language feature.
import type { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { z } from "zod";
import { getOrCreate } from "../../../format/base/collections";
import { owningTable } from "../../../format/features/lint/table-files";
import { looksLikeIcebergMetadata } from "../../../format/iceberg/rules";
import type { DocumentRef } from "../../../format/model/outline";
import type { FormatName } from "../../../format/model/version";
import { fileName, normalizeLocation } from "../../../format/storage/location";
import { VIEW_SCHEME, type ViewParams, viewAddress } from "../../protocol";

export interface DocumentInfo {
  readonly format: FormatName;
  /**
   * - `stored`: the JSON that engines read, perhaps formatted.
   * - `decoded`: our own rendering of a manifest list, a manifest or a Delta log file, which no engine reads.
   */
  readonly form: "stored" | "decoded";
  /** The file's name, which for a Delta log says what it holds. */
  readonly name: string;
  /** Where the file is stored. Absent for text that is not on this machine's disks. */
  readonly file?: string;
  /** The folder of the table that the file's path puts it in. There may be no table there. */
  readonly root?: string;
  /** For one of the extension's read-only views, what it shows. */
  readonly view?: ViewParams;
}

const LANGUAGES: Readonly<Record<string, FormatName>> = {
  "iceberg-metadata": "iceberg",
  "delta-log": "delta",
};

const viewSchema = z.object({ table: z.string(), kind: z.string(), location: z.string() });

/** A document is identified once while it is open, so that an edit that breaks it does not turn the features off. */
const known = new WeakMap<TextDocument, DocumentInfo | undefined>();

/** Undefined for a document that is not a table's file. */
export function documentInfo(document: TextDocument): DocumentInfo | undefined {
  return getOrCreate(known, document, identify);
}

function viewOf({ scheme, query }: URI): ViewParams | undefined {
  try {
    return scheme === VIEW_SCHEME ? viewSchema.parse(JSON.parse(query)) : undefined;
  } catch {
    return undefined;
  }
}

function identify(document: TextDocument): DocumentInfo | undefined {
  const uri = URI.parse(document.uri);
  const view = viewOf(uri);
  const file = view?.location ?? (uri.scheme === "file" ? normalizeLocation(uri.fsPath) : undefined);
  const owner = owningTable(file ?? uri.path);
  const base = { name: fileName(uri.path), file, root: file === undefined ? undefined : owner?.root, view };
  if (view !== undefined && view.kind !== "metadata")
    return { ...base, format: view.kind === "log" ? "delta" : "iceberg", form: "decoded" };
  const looksLikeMetadata =
    uri.path.endsWith("metadata.json") && looksLikeIcebergMetadata(document.getText());
  const format =
    owner?.format ?? LANGUAGES[document.languageId] ?? (looksLikeMetadata ? "iceberg" : undefined);
  return format && { ...base, format, form: "stored" };
}

export function fileUri(location: string): string {
  return URI.file(location).toString();
}

/** Only the extension can open these: see `InitializationOptions.hasViews`. */
export function viewUri(table: string, document: DocumentRef): string {
  return URI.from(viewAddress({ table, ...document })).toString();
}
