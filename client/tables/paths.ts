import path from "node:path";

/** Whether `location` is `folder` itself, or lies anywhere under it. */
export function isWithin(folder: string, location: string): boolean {
  const relative = path.relative(folder, location);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** The server and the editor spell paths differently on Windows. */
export function isSamePath(left: string, right: string): boolean {
  return path.relative(left, right) === "";
}
