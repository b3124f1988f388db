import { isDeepStrictEqual } from "node:util";
import type { ConnectionSettings } from "../../server/protocol";

/**
 * What an edit writes to the settings, with null to remove one. The server withdraws permissions when a connection
 * moves, so a true that the command's arguments `stated` is sent even if it has not changed.
 */
export function changesToSave(
  before: ConnectionSettings,
  after: ConnectionSettings,
  stated: Partial<ConnectionSettings> = {},
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(after)
      .filter(([key, value]) => stated[key] === true || !isDeepStrictEqual(before[key], value))
      .map(([key, value]) => [key, value ?? null]),
  );
}
