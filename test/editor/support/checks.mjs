import path from "node:path";
import { expect } from "vitest";
import { root } from "../../../scripts/project.mjs";
import { PATIENCE_MS } from "./editor.mjs";

/** As `expect`, but looks again until the matcher holds. */
export function eventually(look) {
  return expect.poll(look, { timeout: PATIENCE_MS });
}

/** A timeout says little about why, so keep a picture of the window when a test has failed. */
export async function pictureFailure(page, { task }) {
  if (task.result?.state !== "fail") return;
  const file = path.join(root, ".vscode-test", "failures", `${task.name.replace(/\W+/g, "-")}.png`);
  await page.screenshot({ path: file });
  console.log(`The window at the failure: ${file}`);
}
