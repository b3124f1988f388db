import { getEventListeners } from "node:events";
import { expect, test, vi } from "vitest";

const postMessage = vi.fn();
vi.stubGlobal("acquireVsCodeApi", () => ({ postMessage }));
vi.stubGlobal("window", new EventTarget());
const { call, connect } = await import("../../../client/webview/shared/extension");
connect(vi.fn());

const lastSent = () => postMessage.mock.lastCall[0];

test("an answered call leaves nothing on its signal that would hold the answer", async () => {
  const { signal } = new AbortController();
  const page = call("rows", { offset: 0, limit: 1 }, signal);
  const data = { type: "reply", id: lastSent().id, result: "a page" };
  globalThis.window.dispatchEvent(new MessageEvent("message", { data }));
  expect(await page).toBe("a page");
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("an abandoned call is cancelled in the extension", async () => {
  const controller = new AbortController();
  const page = call("rows", { offset: 0, limit: 1 }, controller.signal);
  const { id } = lastSent();
  controller.abort();
  await expect(page).rejects.toThrow("Cancelled.");
  expect(lastSent()).toEqual({ type: "cancel", id });
});
