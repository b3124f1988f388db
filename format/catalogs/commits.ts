// Sending a change to a catalog, and finding out what became of it.
import { TableError } from "../base/errors";
import type { CommitResult } from "../common/commit/publish";
import type { Metadata } from "../iceberg/metadata/metadata";
import { type TableSource, pathResolver } from "../iceberg/metadata/source";
import { isRelative, normalizeLocation } from "../storage/location";
import type { Storage } from "../storage/storage";
import { isUncertain } from "./errors";

export const COMMITTED: CommitResult = { kind: "committed" };
export const CONFLICT: CommitResult = { kind: "conflict" };

/** `whether` completes "It is not known whether", and `check` says where to look. */
function unknownResult(whether: string, check: string, cause: TableError): CommitResult {
  return {
    kind: "unknown",
    reason: `It is not known whether ${whether}. ${cause.message}`,
    remedy: `Wait a minute, then ${check} before making the change again. Nothing was deleted.`,
  };
}

/** Runs a change to a namespace or a table's name. An `uncertain` error becomes the result `unknown`. */
export async function changeOrUnknown(
  whether: string,
  change: () => Promise<CommitResult>,
): Promise<CommitResult> {
  try {
    return await change();
  } catch (error) {
    if (!isUncertain(error)) throw error;
    return unknownResult(whether, "list what the catalog holds", error);
  }
}

/** The version that a catalog points to. The table's root is the location in its metadata. */
export function catalogSource(
  storage: Storage,
  metadata: Metadata,
  pointer: string,
  revision: string,
): TableSource {
  const root = normalizeLocation(metadata.location);
  const relative = {
    message: `The table records its location as ${metadata.location}, which is not an absolute path.`,
    remedy:
      "Copy its folder, open the copy, and make it a table of its own with CALL system.adopt_copy('t').",
    editorRemedy: "Copy its folder, open the copy, and run Adopt This Copy on it.",
  };
  return {
    storage,
    metadata,
    root,
    revision,
    pointer,
    metadataFile: normalizeLocation(pointer),
    provenance: "The file that its catalog names.",
    isMoved: false,
    readOnly: isRelative(root) ? relative : undefined,
    resolve: pathResolver(metadata.location, root, false),
  };
}

interface Sending {
  send(): Promise<CommitResult>;
  /** Asks the catalog. False proves nothing, since the commit may still be on its way. */
  hasLanded(): Promise<boolean>;
  readonly whether: string;
  readonly check: string;
}

/**
 * Sends a commit once. After anything but success, checks whether it landed, even after a refusal: a gateway that
 * repeats requests can be refused for a commit that has landed, and the caller would then delete the commit's files.
 */
export async function commitAndConfirm(sending: Sending): Promise<CommitResult> {
  const unknown = (cause: TableError): CommitResult => unknownResult(sending.whether, sending.check, cause);
  let result: CommitResult;
  try {
    result = await sending.send();
  } catch (error) {
    if (await sending.hasLanded().catch(() => false)) return COMMITTED;
    if (!isUncertain(error)) throw error;
    return unknown(error);
  }
  if (result.kind !== "conflict") return result;
  return sending.hasLanded().then(
    (hasLanded) => (hasLanded ? COMMITTED : CONFLICT),
    // The commit that came first may be this very one.
    (error: unknown) => (error instanceof TableError && error.code === "io" ? unknown(error) : CONFLICT),
  );
}
