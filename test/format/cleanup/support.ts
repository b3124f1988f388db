import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";

export const DAY_MS = 86_400_000;

export function age(table, files, days) {
  const time = new Date(Date.now() - days * DAY_MS);
  for (const file of files) utimesSync(path.join(table.location, file), time, time);
}

/** Leaves a file that the table does not know. */
export function plant(table, file, days = 40, content = "stray") {
  const location = path.join(table.location, file);
  mkdirSync(path.dirname(location), { recursive: true });
  writeFileSync(location, content);
  age(table, [file], days);
  return location;
}

export const EXPIRE = "CALL system.expire_snapshots('t', older_than => TIMESTAMP '2999-01-01 00:00:00')";

export const sizesOf = (table) =>
  new Map(table.files().map((file) => [file, statSync(path.join(table.location, file)).size]));

export const bytesOnDisk = (table) => [...sizesOf(table).values()].reduce((sum, size) => sum + size, 0);
