// A location is a path on this machine, a URL in a store, or an address in a connection.
import path from "node:path";
import { addressOf, pathOfAddress, type TableEntry } from "../../server/protocol";
import { DEFAULT_FORMAT } from "../base/formats";

/** A scheme has at least two letters, since one letter is a drive on Windows. */
export function isRemote(location: string): boolean {
  return /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(location);
}

/** Whether `location` is `folder` itself, or lies anywhere under it, on this machine. */
export function isWithin(folder: string, location: string): boolean {
  if (isRemote(folder) || isRemote(location)) return false;
  const relative = path.relative(folder, location);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** The server and the editor spell paths differently on Windows. */
export function isSamePath(left: string, right: string): boolean {
  return isRemote(left) || isRemote(right) ? left === right : path.relative(left, right) === "";
}

export function isAddress(location: string): boolean {
  return pathOfAddress(location) !== undefined;
}

export function addressIn(parent: string, name: string): string {
  return addressOf([...(pathOfAddress(parent) ?? []), name]);
}

/** `prod.sales.orders`, or a folder's name. */
export function nameOf(location: string): string {
  return pathOfAddress(location)?.join(".") ?? path.basename(location);
}

/** The last part of the name: `orders`. */
export function ownName(location: string): string {
  return pathOfAddress(location)?.at(-1) ?? path.basename(location);
}

/** An entry for a location that has not been read, and may hold no table yet. */
export function entryAt(location: string, format = DEFAULT_FORMAT): TableEntry {
  return { location, name: nameOf(location), format };
}
