// The connections that settings name: the user's, the workspace's and PyIceberg's.
import path from "node:path";
import { invalid } from "../../format/base/errors";
import { joinLocation, normalizeLocation, parentLocation } from "../../format/storage/location";
import { SETTINGS_FILE } from "../protocol";
import type { Settings } from "./settings";
import { settingsFileNear } from "./settings-file";
import { type Definition, type ConnectionEnvironment, type Unusable, withAbsolutePaths } from "./definition";
import { pyicebergCatalogs } from "./pyiceberg";

interface SettingsFile {
  readonly file: string;
  readonly origin: "user" | "workspace";
  readonly settings: Settings;
}

export type SettingsPlaces = Pick<ConnectionEnvironment, "storage" | "folders" | "home" | "variables">;

export function userSettingsFile({ variables, home }: SettingsPlaces): string {
  const usual = process.platform === "win32" ? variables.APPDATA : variables.XDG_CONFIG_HOME;
  return joinLocation(normalizeLocation(usual || path.join(home, ".config")), "lakescope", SETTINGS_FILE);
}

/** The settings files that exist, the workspace's first. */
export async function settingsFiles(environment: ConnectionEnvironment): Promise<SettingsFile[]> {
  const { storage, folders } = environment;
  const user = userSettingsFile(environment);
  const near = await Promise.all(folders.map((folder) => settingsFileNear(storage, [folder])));
  const isThere = (await storage.stat(user).catch(() => undefined)) !== undefined;
  const files = new Set([...near, isThere ? user : undefined].filter((file) => file !== undefined));
  return Promise.all(
    [...files].map(async (file) => ({
      file,
      origin: file === user ? "user" : "workspace",
      settings: await (await import("./settings")).readSettings(storage, file),
    })),
  );
}

export async function declaredConnections(
  environment: ConnectionEnvironment,
): Promise<(Definition | Unusable)[]> {
  const [files, catalogs] = await Promise.all([settingsFiles(environment), pyicebergCatalogs(environment)]);
  const start = environment.folders[0] ?? environment.home;
  const inherited = new Map(
    catalogs.map((each) => [
      each.name,
      "settings" in each ? { ...each, settings: withAbsolutePaths(each.settings, start) } : each,
    ]),
  );
  const all = new Map(inherited);
  for (const { file, origin, settings } of files) {
    for (const [name, declared] of Object.entries(settings.connections ?? {})) {
      const key = name.toLowerCase();
      const [rival, base] = [all.get(key)?.settingsFile, inherited.get(key)];
      const own = { name, origin, file, settingsFile: file };
      const isFromWorkspace = origin === "workspace";
      if (rival !== undefined) {
        // Choosing either one could send a change to the wrong table.
        const problem = invalid(`Both ${rival} and ${file} define ${name}.`, "Rename or remove one of them.");
        all.set(key, { ...own, problem });
      } else if (declared.type !== "pyiceberg") {
        all.set(key, {
          ...own,
          isFromWorkspace,
          settings: withAbsolutePaths(declared, parentLocation(file)),
        });
      } else if (base === undefined) {
        const message = `PyIceberg's configuration has no catalog named ${name}.`;
        all.set(key, { ...own, problem: invalid(message, "Add it to .pyiceberg.yaml, or remove it here.") });
      } else if ("problem" in base) {
        all.set(key, { ...base, settingsFile: file });
      } else {
        const { writable, spark } = declared;
        all.set(key, {
          ...base,
          settingsFile: file,
          isSparkFromWorkspace: isFromWorkspace,
          settings: { ...base.settings, writable, spark },
        });
      }
    }
  }
  return [...all.values()];
}
