// Changes one connection in lakescope.json, and keeps the rest of the file as it was written.
import { mkdir, realpath } from "node:fs/promises";
import { applyEdits, modify } from "jsonc-parser";
import { invalid } from "../../format/base/errors";
import { canonicalAddress } from "../../format/storage/connection/address";
import { joinLocation, normalizeLocation, parentLocation } from "../../format/storage/location";
import { type EditConnectionParams, SETTINGS_FILE } from "../protocol";
import { parseJsonc, settingsText } from "./settings";
import { writtenConnections } from "./written";
import { settingsFileNear } from "./settings-file";
import { declaredConnections, userSettingsFile } from "./declared";
import { type Definition, type ConnectionEnvironment, factsOf, unusableError } from "./definition";

async function fileForNew(
  environment: ConnectionEnvironment,
  scope: EditConnectionParams["scope"],
): Promise<string> {
  const { storage, folders } = environment;
  if (scope !== "workspace") return userSettingsFile(environment);
  if (folders[0] === undefined)
    throw invalid("No folder is open.", "Keep the connection in your own settings.");
  return (await settingsFileNear(storage, [folders[0]])) ?? joinLocation(folders[0], SETTINGS_FILE);
}

function identityOf(definition: Definition): string {
  return JSON.stringify(factsOf(definition).identity, (_, value: unknown) =>
    typeof value === "string" ? canonicalAddress(value) : value,
  );
}

/** These were granted for the tables that the connection led to. They are removed when it leads to other tables. */
function withdrawnGrants(before: Definition, changes: Readonly<Record<string, unknown>>): string[] {
  const edited = Object.entries(changes).map(([key, value]) => [key, value ?? undefined] as const);
  const after = { ...before, settings: { ...before.settings, ...Object.fromEntries(edited) } };
  if (identityOf(before) === identityOf(after)) return [];
  return ["writable", "conditionalPuts"].filter((key) => before.settings[key] === true && !(key in changes));
}

export async function editConnection(
  environment: ConnectionEnvironment,
  { name, scope, changes }: EditConnectionParams,
): Promise<void> {
  const { storage } = environment;
  const known = (await declaredConnections(environment)).find(
    (each) => each.name.toLowerCase() === name.toLowerCase(),
  );
  if (changes === undefined && known?.settingsFile === undefined) {
    throw invalid(
      `No ${SETTINGS_FILE} defines ${name}.`,
      known === undefined
        ? "Check its name."
        : `It comes from ${known.file ?? "variables"}: remove it there.`,
    );
  }
  const file = known?.settingsFile ?? (await fileForNew(environment, scope));
  const isThere = (await storage.stat(file)) !== undefined;
  let text = isThere ? await settingsText(storage, file) : "{}\n";
  const keys = Object.keys((parseJsonc(file, text) as { connections?: object }).connections ?? {});
  const at = ["connections", keys.find((key) => key.toLowerCase() === name.toLowerCase()) ?? name];
  if (known?.settingsFile !== undefined && "problem" in known && !keys.includes(known.name))
    throw unusableError(known);
  const set = (path: string[], value: unknown): void => {
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    text = applyEdits(text, modify(text, path, value ?? undefined, { formattingOptions }));
  };
  if (changes === undefined) set(at, undefined);
  else {
    if (known?.settingsFile === undefined) set(at, { type: changes.type ?? "pyiceberg" });
    for (const [key, value] of Object.entries(changes)) set([...at, key], value);
    if (known !== undefined && "settings" in known)
      for (const key of withdrawnGrants(known, changes)) set([...at, key], undefined);
  }
  // Settings that cannot be read back, or that hold a secret, are never written.
  const saved = writtenConnections(file, text).find((each) => each.name === at[1]);
  if (saved !== undefined && "problem" in saved) throw invalid(saved.problem.message, saved.problem.remedy);
  await mkdir(parentLocation(file), { recursive: true });
  // Settings are often a link into a folder of dotfiles.
  await storage.overwrite(isThere ? normalizeLocation(await realpath(file)) : file, Buffer.from(text));
}
