// What an edit of a connection writes to its settings.
import { isDeepStrictEqual } from "node:util";
import type { DraftSettings } from "./topics";

/** Each was given for the tables that the connection led to at the time. */
const CONSENTS = ["writable", "conditionalPuts"] as const;

/** The settings that decide which tables a connection leads to. */
function destinationOf(name: string, settings: DraftSettings): (string | undefined)[] {
  const { type, uri, warehouse, prefix, catalog = name, profile, region, catalogId, endpoint, s3 } = settings;
  if (type === "glue") return [profile, region, catalogId, endpoint];
  if (type === "rest") return [uri, warehouse, prefix];
  return [uri, type === "sql" ? catalog : s3?.endpoint];
}

/** Null removes a setting. `stated` are those that a command's arguments gave outright. */
export function changesToSave(
  name: string,
  before: DraftSettings,
  after: DraftSettings,
  stated: Partial<DraftSettings> = {},
): Record<string, unknown> {
  const old = new Map<string, unknown>(Object.entries(before));
  const changed = Object.entries<unknown>({ ...after })
    .filter(([key, value]) => !isDeepStrictEqual(old.get(key), value))
    .map(([key, value]) => [key, value ?? null] as const);
  const hasMoved = !isDeepStrictEqual(destinationOf(name, before), destinationOf(name, after));
  const withdrawn = CONSENTS.filter((key) => hasMoved && before[key] === true && !(key in stated));
  return Object.fromEntries([...changed, ...withdrawn.map((key) => [key, null] as const)]);
}
