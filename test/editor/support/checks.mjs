import path from "node:path";
import { errors } from "playwright-core";
import { expect } from "vitest";
import { root } from "../../../scripts/project.mjs";
import { PATIENCE_MS } from "./editor.mjs";

/** What Playwright throws while VS Code replaces one webview with another. Both may be visible for a moment. */
const WEBVIEW_REPLACED =
  /Frame (was|has been) detached|Execution context was destroyed|strict mode violation: locator\('iframe\.webview/;

/** As `expect`, but reads again until the matcher holds. An error of `read` fails it, unless it is the `expected` one. */
export function eventually(read, expected = WEBVIEW_REPLACED) {
  let unexpected;
  // `expect.poll` retries after any error, so an unexpected one is thrown again on every later attempt.
  const attempt = async () => {
    if (unexpected !== undefined) throw unexpected;
    try {
      return await read();
    } catch (error) {
      if (!expected.test(error.message)) unexpected = error;
      throw error;
    }
  };
  return expect.poll(attempt, { timeout: PATIENCE_MS });
}

/** Whether an element appears within three seconds. */
export async function appearsSoon(locator) {
  try {
    await locator.waitFor({ timeout: 3000 });
    return true;
  } catch (error) {
    if (error instanceof errors.TimeoutError) return false;
    throw error;
  }
}

/** A timeout says little about why, so keep a picture of the window when a test has failed. */
export async function pictureFailure(page, { task }) {
  if (task.result?.state !== "fail") return;
  const file = path.join(root, ".vscode-test", "failures", `${task.name.replace(/\W+/g, "-")}.png`);
  await page.screenshot({ path: file });
  console.log(`The window at the failure: ${file}`);
}
