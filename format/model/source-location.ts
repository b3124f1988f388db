import path from "node:path";
import { unsupported } from "../base/errors";
import { absoluteLocation, normalizeLocation, remoteScheme } from "../storage/location";
import type { Scope } from "./work";

/** Where a path in a statement leads. */
export function sourceLocation({ folder = "" }: Scope, name: string): string {
  if (remoteScheme(name) !== undefined)
    throw unsupported(`${name} is not on this machine.`, "Copy it here, and give its path.");
  return absoluteLocation(path.resolve(folder, normalizeLocation(name)));
}
