import fs from "node:fs/promises";
import path from "node:path";
import { attempt } from "./local";

/**
 * Makes the folders `names` in `parent`, and `parent` too if need be, for `fill` to write into. If that throws, they
 * are removed again. A folder that was there before is never touched: one of `names` that exists is an error.
 */
export async function fillOrRemove<Result>(
  parent: string,
  names: readonly string[],
  fill: () => Promise<Result>,
): Promise<Result> {
  const outermost = await attempt("create", parent, () => fs.mkdir(parent, { recursive: true }));
  const made: string[] = [];
  try {
    for (const folder of names.map((name) => path.join(parent, name))) {
      await attempt("create", folder, () => fs.mkdir(folder));
      made.push(folder);
    }
    return await fill();
  } catch (error) {
    for (const folder of made)
      await attempt("remove the unfinished", folder, () =>
        fs.rm(folder, { recursive: true, force: true, maxRetries: 3 }),
      );
    if (outermost !== undefined) await removeEmpty(parent, outermost);
    throw error;
  }
}

/** From `folder` up to `outermost`. `rmdir` refuses a folder into which someone else has put a file meanwhile. */
async function removeEmpty(folder: string, outermost: string): Promise<void> {
  const isRemoved = await fs.rmdir(folder).then(
    () => true,
    () => false,
  );
  // On Windows, `mkdir` may report the folder under its long name.
  const isOutermost = path.relative(path.toNamespacedPath(folder), path.toNamespacedPath(outermost)) === "";
  if (isRemoved && !isOutermost) await removeEmpty(path.dirname(folder), outermost);
}
