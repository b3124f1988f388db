// The one place that knows how locations are spelled. Table paths are never percent-decoded here.
import path from "node:path";

const SCHEME = /^([a-z][a-z0-9+.-]+):/i;
const DRIVE = /^[a-z]:[/\\]/i;
const ON_WINDOWS = path.sep === "\\";

/** The scheme of a location on another system, such as `s3`. Undefined for this machine's disks. */
export function remoteScheme(location: string): string | undefined {
  const scheme = SCHEME.exec(location)?.[1]?.toLowerCase();
  return scheme === "file" ? undefined : scheme;
}

/** Hadoop's `s3a` and `s3n` are `s3`. The text is a scheme, or starts with one. */
export function canonicalScheme(text: string): string {
  return text.replace(/^s3[an](?=:|$)/, "s3");
}

/**
 * One spelling for each location: `file:/x`, `file:///x` and `/x` are `/x`; `s3a` and `s3n` are `s3`; separators
 * are forward slashes, with none at the end. Windows has `C:/x` and `//server/share/x`. A relative path stays relative.
 */
export function normalizeLocation(location: string): string {
  const scheme = remoteScheme(location);
  if (scheme !== undefined) {
    // An object's key may really hold "//" or "..", so the rest stays as it is.
    return `${canonicalScheme(scheme)}${location.slice(scheme.length)}`.replace(/\/+$/, "");
  }
  const local = withoutFileScheme(location).replace(/^\/(?=[a-z]:[/\\])/i, "");
  // A table that was written on Windows may be read anywhere.
  if (!ON_WINDOWS && !DRIVE.test(local)) return path.normalize(local).replace(/(?<=.)\/$/, "");
  const slashed = path.win32
    .normalize(local)
    .replaceAll("\\", "/")
    .replace(/^\/\/\?\/UNC\//i, "//")
    .replace(/^(?:\/\/\?\/)?([a-z]:)/i, (_, drive: string) => drive.toUpperCase());
  // A drive keeps its slash, since `C:` alone is that drive's working folder.
  return slashed.replace(/(?<=.)(?<!^[A-Z]:)\/$/, "");
}

function withoutFileScheme(location: string): string {
  // On Windows, file://server/share is a network disk. Elsewhere, PyIceberg means a relative path by it.
  if (ON_WINDOWS && /^file:\/\/(?!localhost\/)\w[^/\\:]*\//i.test(location))
    return location.slice("file:".length);
  return location.replace(/^file:(\/\/(localhost(?=\/))?)?/i, "");
}

/** For what a person typed: a relative path starts from the working folder. */
export function absoluteLocation(location: string): string {
  const normal = normalizeLocation(location);
  return remoteScheme(normal) === undefined ? normalizeLocation(path.resolve(normal)) : normal;
}

/** A relative location depends on the working directory, so no new path can be recorded under it. */
export function isRelative(location: string): boolean {
  return absoluteLocation(normalizeLocation(location)) !== normalizeLocation(location);
}

export function joinLocation(folder: string, ...names: readonly string[]): string {
  return [folder.replace(/\/+$/, ""), ...names].join("/");
}

export function fileName(location: string): string {
  return location.slice(location.lastIndexOf("/") + 1);
}

/** The top of a disk, a network share or a bucket is its own parent. */
export function parentLocation(location: string): string {
  if (/^[a-z][a-z0-9+.-]+:\/\/[^/]*$/i.test(location) && remoteScheme(location) !== undefined)
    return location;
  if (/^\/\/[^/]+\/[^/]+$/.test(location)) return location;
  return location.slice(0, Math.max(location.lastIndexOf("/"), DRIVE.test(location) ? "C:/".length : 1));
}

/** The part of `location` below `folder`, or undefined if it lies elsewhere. Both must be normalised. */
export function relativeLocation(folder: string, location: string): string | undefined {
  const prefix = joinLocation(folder, "");
  if (!location.startsWith(prefix)) return undefined;
  const rest = location.slice(prefix.length);
  return rest.split(/[/\\]/).includes("..") ? undefined : rest;
}

/** The spelling to record in metadata, which must have a scheme. */
export function qualifiedLocation(location: string): string {
  if (remoteScheme(location) !== undefined) return location;
  return location.startsWith("/") ? `file://${location}` : `file:///${location}`;
}

/** File systems allow 255 bytes in a name. Folder names are only for people, so cutting them loses nothing. */
const LONGEST_FOLDER_NAME = 160;

/** Only letters, digits and a few punctuation marks, so that no reader can take part of a path for an escape or a pattern. */
export function partitionFolder(pair: readonly string[]): string {
  return (
    pair
      .map((text) => text.replace(/[^A-Za-z0-9._-]+/g, "_"))
      .join("=")
      .slice(0, LONGEST_FOLDER_NAME)
      // Clean-up jobs skip a folder whose name starts like a hidden one.
      .replace(/^(?=[_.])/, "p")
      // Windows drops a last dot, and takes `aux.id` for the device AUX.
      .replace(/\.$|(?<=^(?:con|prn|aux|nul|com\d|lpt\d))\./gi, "_")
  );
}
