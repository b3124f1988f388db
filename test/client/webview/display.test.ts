import { build } from "esbuild";
import { expect, test } from "vitest";
import { root } from "../../../scripts/project.mjs";
import {
  agoText,
  bytesText,
  countText,
  durationText,
  instantText,
  shortInstantText,
} from "../../../server/protocol/plain-text";

const HOUR = 3_600_000;

test("an instant is shown to the millisecond, or to the second", () => {
  const ms = Date.UTC(2026, 2, 1, 14, 30, 5, 250);
  expect(instantText(ms)).toBe("2026-03-01 14:30:05.250 UTC");
  expect(shortInstantText(ms)).toBe("2026-03-01 14:30:05 UTC");
});

test.each([8.64e15 + 1, -8.64e15 - 1, 1_772_375_405_250_000_000, 1.5e21, NaN])(
  "the timestamp %d, which is out of range, is shown as its number",
  (ms) => {
    expect([instantText(ms), shortInstantText(ms)]).toEqual([String(ms), String(ms)]);
  },
);

test.each([
  [0, "0 hours"],
  [100, "100 milliseconds"],
  [1500, "1.5 seconds"],
  [HOUR / 2, "30 minutes"],
  [2.75 * HOUR, "2.75 hours"],
  [24 * HOUR, "1 day"],
  [200 * HOUR, "200 hours"],
  [400 * 24 * HOUR, "400 days"],
])("%d ms is %s", (ms, text) => {
  expect(durationText(ms)).toBe(text);
});

test("less than a minute ago is just now", () => {
  expect([agoText(0, 59_999), agoText(0, 60_000)]).toEqual(["just now", "1 minute ago"]);
});

test("counts and sizes may be 64-bit", () => {
  expect([countText(1n, "row"), countText(1200, "entry", "entries")]).toEqual(["1 row", "1,200 entries"]);
  expect([bytesText(0), bytesText(1536n)]).toEqual(["0 B", "1.5 KB"]);
});

test("the webview's bundle holds nothing but the client, Preact and the helpers that make text", async () => {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["client/webview/main.tsx"],
    platform: "browser",
    bundle: true,
    metafile: true,
    write: false,
  });
  const others = Object.keys(metafile.inputs).filter(
    (file) => !/^client\/|node_modules\/preact\//.test(file),
  );
  expect(others.toSorted()).toEqual([
    "format/base/display.ts",
    "format/base/errors.ts",
    "format/base/manual.ts",
    "format/base/remedy-actions.ts",
    "format/common/diff/pairing-text.ts",
    "format/features/profile/text.ts",
    "format/model/cell-text.ts",
    "server/protocol/plain-text.ts",
    "server/protocol/remedies.ts",
  ]);
});
