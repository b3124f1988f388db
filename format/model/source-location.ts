import path from "node:path";
import { unsupported } from "../base/errors";
import { absoluteLocation, normalizeLocation, remoteScheme } from "../storage/location";
import type { Scope } from "./work";

/** Resolves a file path in a statement against the scope's folder. Remote paths are refused. */
export function sourceLocation({ folder = "" }: Scope, name: string): string {
  if (remoteScheme(name) !== undefined)
    throw unsupported(`${name} is not on this machine.`, "Copy it here, and give its path.");
  return absoluteLocation(path.resolve(folder, normalizeLocation(name)));
}
