// How both formats commit in a folder: by creating the next version's file, if nobody has.
import { TableError, messageOf } from "../../base/errors";
import { fileName, joinLocation, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";

export type CommitResult =
  /** A `conflict` is a definite rejection: another commit came first. */
  | { readonly kind: "committed" | "conflict" }
  | { readonly kind: "unknown"; readonly reason: string; readonly remedy: string };

/** `bytes` must differ from any other writer's. It throws only when the commit definitely did not land. */
export async function publishCommit(storage: Storage, file: string, bytes: Buffer): Promise<CommitResult> {
  const isOurs = async (): Promise<boolean | undefined> =>
    (await storage.read(file).catch(() => undefined))?.equals(bytes);
  try {
    // A network disk can report that the name is taken by our own, repeated request.
    return {
      kind: (await storage.create(file, bytes)) || (await isOurs()) === true ? "committed" : "conflict",
    };
  } catch (error) {
    if (error instanceof TableError && error.code !== "uncertain") throw error;
    const landed = await isOurs();
    if (landed !== undefined) return { kind: landed ? "committed" : "conflict" };
    return {
      kind: "unknown",
      reason: `It is not known whether ${file} was committed: ${messageOf(error).replace(/\.$/, "")}.`,
      remedy: "Look at the table's history before making the change again. Nothing was deleted.",
    };
  }
}

export async function overwriteFile(storage: Storage, file: string, text: string): Promise<void> {
  // Hadoop keeps a checksum beside each file, and refuses a file that no longer matches it.
  await storage.delete(joinLocation(parentLocation(file), `.${fileName(file)}.crc`));
  await storage.overwrite(file, Buffer.from(text));
}
