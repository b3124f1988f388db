// A connection's secrets in the editor's storage. The server says where each belongs, and this writes them there.
import type * as vscode from "vscode";
import type { ConnectionEntry, SecretStatus, Secrets } from "../../server/protocol";

type Storage = Pick<vscode.SecretStorage, "get" | "store" | "delete">;

/** The secrets that were entered for an earlier address: their values to keep them, or else empty to forget them. */
export async function leftBehindSecrets(
  storage: Storage,
  { keys, leftBehind }: SecretStatus,
  keeps: boolean,
): Promise<Secrets> {
  const secrets: Record<string, string> = {};
  for (const secret of leftBehind?.secrets ?? [])
    secrets[secret] = (keeps ? await storage.get(keys[secret] ?? "") : undefined) ?? "";
  return secrets;
}

/** PyIceberg or another file may still define the name. That connection is `remaining`, and keeps what it uses. */
export async function forgetSecrets(
  storage: Storage,
  removed: ConnectionEntry | undefined,
  remaining: ConnectionEntry | undefined,
): Promise<void> {
  const { keys = {}, recordKey } = removed?.secretStatus ?? {};
  const inUse = Object.values(remaining?.secretKeys ?? {});
  for (const key of [...Object.values(keys), recordKey])
    if (key !== undefined && !inUse.includes(key)) await storage.delete(key);
}

/** After an edit. A secret is deleted only when it is given anew or as empty, so a change of address never loses one. */
export async function saveSecrets(
  storage: Storage,
  before: ConnectionEntry | undefined,
  after: ConnectionEntry,
  secrets: Secrets,
): Promise<void> {
  // A connection that was removed by hand may have left a record under this name.
  if (before === undefined && after.secretStatus !== undefined)
    await storage.delete(after.secretStatus.recordKey);
  for (const [secret, value] of Object.entries(secrets)) {
    const key = after.secretKeys?.[secret];
    if (key === undefined || value === undefined) continue;
    await (value === "" ? storage.delete(key) : storage.store(key, value));
    for (const old of [before?.secretStatus?.keys[secret], after.secretStatus?.keys[secret]])
      if (old !== undefined && old !== key) await storage.delete(old);
  }
}

/** Notes where each connection's secrets are, and gives the entries without that note. */
export async function recordSecrets(
  storage: Storage,
  entries: readonly ConnectionEntry[],
): Promise<ConnectionEntry[]> {
  return Promise.all(
    entries.map(async (entry) => {
      if (entry.secretStatus === undefined) return entry;
      const { newRecord, ...secretStatus } = entry.secretStatus;
      if (newRecord !== undefined) await storage.store(secretStatus.recordKey, newRecord);
      return { ...entry, secretStatus };
    }),
  );
}
