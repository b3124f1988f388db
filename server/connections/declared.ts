// The connections that settings name: the user's, the workspace's and PyIceberg's.
import path from "node:path";
import { type Refusal, asTableError } from "../../format/base/errors";
import { joinLocation, normalizeLocation, parentLocation } from "../../format/storage/location";
import { SETTINGS_FILE } from "../protocol";
import type { Claims } from "./claims";
import { settingsFileNear } from "./settings-file";
import {
  type Definition,
  type ConnectionEnvironment,
  type Unusable,
  isPrefix,
  withAbsolutePaths,
} from "./definition";
import { pyicebergCatalogs } from "./pyiceberg";
import { databasesOf } from "./sqlite-files";
import type { WrittenConnection } from "./written";

export type SettingsPlaces = Pick<ConnectionEnvironment, "storage" | "folders" | "home" | "variables">;

export function userSettingsFile({ variables, home }: SettingsPlaces): string {
  const usual = process.platform === "win32" ? variables.APPDATA : variables.XDG_CONFIG_HOME;
  return joinLocation(normalizeLocation(usual || path.join(home, ".config")), "lakescope", SETTINGS_FILE);
}

/** The settings files that exist, the workspace's first. */
async function settingsFiles(places: SettingsPlaces): Promise<string[]> {
  const { storage, folders } = places;
  const user = userSettingsFile(places);
  const near = await Promise.all(folders.map((folder) => settingsFileNear(storage, [folder])));
  const isThere = (await storage.stat(user).catch(() => undefined)) !== undefined;
  return [...new Set([...near, isThere ? user : undefined].filter((file) => file !== undefined))];
}

/** It only decides on a piece of advice, so settings that cannot be read are passed over. */
export async function sparkAboveGb(places: SettingsPlaces): Promise<number | undefined> {
  for (const file of await settingsFiles(places)) {
    const { readSettings } = await import("./settings");
    const settings = await readSettings(places.storage, file, "recommendSparkAboveGb").catch(() => undefined);
    if (settings?.recommendSparkAboveGb !== undefined) return settings.recommendSparkAboveGb;
  }
  return undefined;
}

async function connectionsIn({ storage }: SettingsPlaces, file: string): Promise<WrittenConnection[]> {
  const [{ settingsText }, written] = await Promise.all([import("./settings"), import("./written")]);
  return settingsText(storage, file).then(
    (text) => written.writtenConnections(file, text),
    (error: unknown) => written.unreadableConnections(file, "", asTableError(error)),
  );
}

/** What either of two definitions of one name may lead to. */
function withClaimsOf(other: Definition | Unusable | undefined, claims: Claims): Claims {
  if (other === undefined) return claims;
  const others: Partial<Claims> | undefined =
    "problem" in other
      ? other.claims
      : { prefix: isPrefix(other.settings) ? normalizeLocation(other.settings.uri ?? "") : undefined };
  const prefixes = [...new Set([claims.prefix ?? [], others?.prefix ?? []].flat())];
  return {
    databases: [...claims.databases, ...databasesOf(other)],
    prefix: prefixes.length > 1 ? "" : prefixes[0],
    isWholeFile: claims.isWholeFile ?? others?.isWholeFile,
  };
}

/** `earlier` is what PyIceberg or another file defines by the same name. */
function declare(
  own: Pick<Unusable, "name" | "origin" | "line"> & { readonly file: string; readonly settingsFile: string },
  written: WrittenConnection,
  earlier: Definition | Unusable | undefined,
): Definition | Unusable {
  const { name, origin, file } = own;
  const unusable = (problem: Refusal): Unusable => ({
    ...own,
    problem,
    claims: withClaimsOf(earlier, written.claims),
  });
  if ("problem" in written) return unusable(written.problem);
  if (earlier?.settingsFile !== undefined) {
    if ("problem" in earlier) return { ...earlier, claims: withClaimsOf(earlier, written.claims) };
    // Choosing either one could send a change to the wrong table.
    const message = `Both ${earlier.settingsFile} and ${file} define ${name}.`;
    return unusable({ message, remedy: "Rename or remove one of them." });
  }
  const { settings } = written;
  const isFromWorkspace = origin === "workspace";
  if (settings.type !== "pyiceberg")
    return { ...own, isFromWorkspace, settings: withAbsolutePaths(settings, parentLocation(file)) };
  if (earlier === undefined) {
    const message = `PyIceberg's configuration has no catalog named ${name}.`;
    return unusable({ message, remedy: "Add it to .pyiceberg.yaml, or remove it here." });
  }
  if ("problem" in earlier) return { ...earlier, settingsFile: file };
  const { writable, spark } = settings;
  return {
    ...earlier,
    settingsFile: file,
    isSparkFromWorkspace: isFromWorkspace,
    settings: { ...earlier.settings, writable, spark },
  };
}

/** A fault in a file makes its connections unusable, and throws nothing. */
export async function declaredConnections(
  environment: ConnectionEnvironment,
): Promise<(Definition | Unusable)[]> {
  const [files, catalogs] = await Promise.all([settingsFiles(environment), pyicebergCatalogs(environment)]);
  const start = environment.folders[0] ?? environment.home;
  const all = new Map(
    catalogs.map((each) => [
      each.name.toLowerCase(),
      "settings" in each ? { ...each, settings: withAbsolutePaths(each.settings, start) } : each,
    ]),
  );
  for (const file of files) {
    const origin = file === userSettingsFile(environment) ? "user" : "workspace";
    for (const written of await connectionsIn(environment, file)) {
      const { name, line } = written;
      const key = name.toLowerCase();
      all.set(key, declare({ name, origin, file, line, settingsFile: file }, written, all.get(key)));
    }
  }
  return [...all.values()];
}
