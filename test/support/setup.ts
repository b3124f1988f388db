// Runs before each test file. A hook in any other helper would be registered only by the first file of a shared process.
import { rmSync } from "node:fs";
import { afterAll } from "vitest";
import { temporaryFolders } from "./temporary-folders";

afterAll(() => {
  for (const folder of temporaryFolders.splice(0)) rmSync(folder, { recursive: true, force: true });
});
