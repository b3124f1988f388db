// The dialect that lakescope.json chooses.
import type { Dialect } from "../../format/model/work";
import { type SettingsPlaces, userSettingsFile } from "./declared";
import { settingsFileNear } from "./settings-file";

/** The settings nearest to `folder` come first, then the workspace's, then the user's. */
export async function configuredDialect(
  places: SettingsPlaces,
  folder?: string,
): Promise<Dialect | undefined> {
  const { storage, folders } = places;
  const starts = folder === undefined ? folders : [folder, ...folders];
  const near = await Promise.all(starts.map((start) => settingsFileNear(storage, [start])));
  for (const file of new Set([...near, userSettingsFile(places)])) {
    if (file === undefined || (await storage.stat(file).catch(() => undefined)) === undefined) continue;
    // Most settings have no dialect. Their schema is slow to load, and a mistake elsewhere in them need not stop a query.
    if (!(await storage.read(file)).toString("latin1").replaceAll("\0", "").includes("dialect")) continue;
    const { dialect } = await (await import("./settings")).readSettings(storage, file, "dialect");
    if (dialect !== undefined) return dialect;
  }
  return undefined;
}
