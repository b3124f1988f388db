import { expect, test } from "vitest";
import { ignoreEarlyKeys } from "../../../client/webview/shared/early-keys";

test("Enter and Escape do nothing on a page that has only just opened", () => {
  const [page, heard] = [new EventTarget(), []];
  ignoreEarlyKeys(page);
  page.addEventListener("keydown", ({ key }) => heard.push(key));
  for (const afterMs of [0, 1000])
    for (const key of ["Enter", "Escape", "Tab"]) {
      const event = Object.assign(new Event("keydown"), { key });
      page.dispatchEvent(Object.defineProperty(event, "timeStamp", { value: event.timeStamp + afterMs }));
    }
  expect(heard).toEqual(["Tab", "Enter", "Escape", "Tab"]);
});
