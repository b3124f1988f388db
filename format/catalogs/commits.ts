// What every catalog service words, or works out, alike.
import { TableError, invalid, messageOf, notFound } from "../base/errors";
import { normalizeLocation } from "../storage/location";
import type { CommitResult } from "../common/commit/publish";
import type { Storage } from "../storage/storage";
import type { Metadata } from "../iceberg/metadata/metadata";
import { type TableSource, pathResolver } from "../iceberg/metadata/source";
import { isRelative } from "../iceberg/folder/damage";
import type { Identifier, Namespace } from "./catalog";

export const COMMITTED: CommitResult = { kind: "committed" };
export const CONFLICT: CommitResult = { kind: "conflict" };

export function identifierText({ namespace, name }: Identifier): string {
  return [...namespace, name].join(".");
}

export function noSuchTable(table: Identifier): TableError {
  return notFound(
    `The catalog has no Iceberg table ${identifierText(table)}.`,
    "Check the name. The table may have been dropped or renamed.",
  );
}

export function noSuchNamespace(namespace: Namespace): TableError {
  return notFound(
    `The catalog has no namespace ${namespace.join(".")}.`,
    "Check the name, or create the namespace first.",
  );
}

export function namespaceNotEmpty(namespace: Namespace): TableError {
  return invalid(`The namespace ${namespace.join(".")} is not empty.`, "Drop what it holds first.");
}

/** For a change that was sent, and that the catalog neither confirmed nor refused. */
export function uncertain(message: string): TableError {
  return new TableError({ code: "uncertain", message, remedy: "Look at the catalog before trying again." });
}

export function isUncertain(error: unknown): error is TableError {
  return error instanceof TableError && error.code === "uncertain";
}

/** `whether` completes "It is not known whether", and `check` says where to look. */
function unknownResult(whether: string, check: string, cause: TableError): CommitResult {
  return {
    kind: "unknown",
    reason: `It is not known whether ${whether}. ${cause.message}`,
    remedy: `Wait a minute, then ${check} before making the change again. Nothing was deleted.`,
  };
}

/** Runs a change to the catalog's names. */
export async function changeOfNames(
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

/** The version that a catalog points to. Its table is where its metadata says. */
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

/** Takes secrets out of another program's words, and makes them one short clause. */
export function quoted(text: string, secrets: Iterable<string | undefined>): string {
  let safe = text;
  for (const secret of secrets) if (secret) safe = safe.replaceAll(secret, "…");
  return safe.replace(/\s+/g, " ").trim().slice(0, 300).replace(/\.$/, "");
}

export interface Sending {
  send(): Promise<CommitResult>;
  /** Asks the catalog. False proves nothing, since the commit may still be on its way. */
  hasLanded(): Promise<boolean>;
  readonly whether: string;
  readonly check: string;
}

/**
 * Sends a commit once, and looks for it after anything but success. That includes a refusal, which a gateway
 * that repeats requests can get for a commit that has landed, and after which its files would be deleted.
 */
export async function settle(sending: Sending): Promise<CommitResult> {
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

export function noAwsCredentials(server: string, cause: unknown): TableError {
  return new TableError({
    code: "io",
    message: /expired/i.test(messageOf(cause))
      ? `The AWS sign-in has expired, so ${server} cannot be reached.`
      : `No AWS credentials were found for ${server}.`,
    remedy: "Sign in (aws sso login), set AWS_PROFILE, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
  });
}
