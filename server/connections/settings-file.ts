// Finds lakescope.json, and holds its defaults. Most commands find none, and need not load its schema.
import { joinLocation, parentLocation } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { SETTINGS_FILE } from "../protocol";

export const SPARK_ABOVE_GB = 10;

/** The nearest settings in or above the first of the folders that has any. */
export async function settingsFileNear(
  storage: Storage,
  folders: readonly string[],
): Promise<string | undefined> {
  for (let folder of folders) {
    for (let inner = ""; folder !== inner; [inner, folder] = [folder, parentLocation(folder)]) {
      const file = joinLocation(folder, SETTINGS_FILE);
      if ((await storage.stat(file).catch(() => undefined)) !== undefined) return file;
    }
  }
  return undefined;
}
