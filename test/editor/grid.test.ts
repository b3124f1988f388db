// The table's page in Chromium, over a generated table far larger than a test could write to disk.
import path from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { dist } from "../../scripts/project.mjs";
import { launchBrowser } from "./support/editor.mjs";

const ROWS = 50_000_000;
const COLUMNS = 500;
const HOSTILE = `<img src=x onerror="document.title='ran'">`;

/** Runs in the page, in place of the extension. Each cell says where it is. */
function serveGeneratedTable({ rows, columns, hostile }) {
  const firstRow = [null, "NULL", "", hostile, { city: "Seoul", tags: ["a", null] }];
  const cell = (row, column) =>
    row === 0 && column < firstRow.length ? firstRow[column] : `${row + 1}:${column + 1}`;
  const range = (length, item) => Array.from({ length }, (_, index) => item(index));
  const answers = {
    count: () => ({ rows, filesRead: 7, filesTotal: 9 }),
    copy: ({ text }) => void (window.copied = text),
    rows: ({ offset, limit }) => ({
      revision: "1",
      columns: range(columns, (column) => ({
        name: column === 3 ? hostile : `c${column + 1}`,
        type: "string",
      })),
      rows: range(Math.min(limit, rows - offset), (row) =>
        range(columns, (column) => cell(offset + row, column)),
      ),
    }),
  };
  const screen = { kind: "table", table: "/t", revision: "1", versionNoun: "Snapshot" };
  window.acquireVsCodeApi = () => ({
    setState: () => undefined,
    postMessage({ type, id, name, params }) {
      if (type === "ready") window.postMessage({ type: "show", screen }, "*");
      if (type === "call") window.postMessage({ type: "reply", id, result: answers[name](params) }, "*");
    },
  });
}

let browser;
let page;

const cell = (row, column) => page.locator(`[aria-rowindex="${row + 1}"] [aria-colindex="${column}"]`);
const focused = () => page.locator("#focused-cell").textContent();
const copied = () => page.evaluate("window.copied");
const topRow = async () => Number(await page.getByRole("rowheader").first().textContent());

beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
  await page.setContent(`<body style="margin: 0; --vscode-editor-font-family: monospace">`);
  await page.evaluate(serveGeneratedTable, { rows: ROWS, columns: COLUMNS, hostile: HOSTILE });
  await page.addStyleTag({ path: path.join(dist, "webview", "main.css") });
  await page.addScriptTag({ path: path.join(dist, "webview", "main.js") });
  await page.getByText("50,000,000 rows · 7 of 9 files read").waitFor();
  await cell(2, 1).click();
  return () => page.close();
});

test("reaches the last cell by keyboard, and draws only what is in view", async () => {
  await page.keyboard.press("Control+End");
  await expect.poll(focused).toBe(`${ROWS}:${COLUMNS}`);
  const box = await cell(ROWS, COLUMNS).boundingBox();
  expect(box.x + box.width).toBeLessThanOrEqual(1200);
  expect(box.y + box.height).toBeLessThanOrEqual(700);
  expect(await page.getByRole("gridcell").count()).toBeLessThan(1500);

  await page.keyboard.press("ArrowUp");
  await expect.poll(focused).toBe(`${ROWS - 1}:${COLUMNS}`);
});

test("the scroll bar spans all rows, and the wheel still moves by single rows", async () => {
  const grid = page.getByRole("grid");
  await grid.evaluate((element) => (element.scrollTop = (element.scrollHeight - element.clientHeight) / 2));
  await expect.poll(topRow).toBeGreaterThan(ROWS * 0.499);
  const middle = await topRow();
  expect(middle).toBeLessThan(ROWS * 0.501);
  await expect.poll(() => cell(middle, 2).textContent()).toBe(`${middle}:2`);

  await page.mouse.wheel(0, 72);
  await expect.poll(topRow).toBe(middle + 3);

  await grid.evaluate((element) => (element.scrollTop = element.scrollHeight));
  await expect.poll(() => cell(ROWS, 1).textContent()).toBe(`${ROWS}:1`);
});

test("tells NULL from text, and keeps markup as text", async () => {
  expect(await cell(1, 1).locator(".null").count()).toBe(1);
  expect(await cell(1, 2).innerHTML()).toBe("NULL");
  expect(await cell(1, 4).textContent()).toBe(HOSTILE);
  await cell(1, 4).dblclick();
  expect(await page.locator(".detail pre").textContent()).toBe(HOSTILE);
  expect(await page.locator("img").count()).toBe(0);
});

test("shows a nested value on one line, and whole in the detail pane", async () => {
  expect(await cell(1, 5).textContent()).toBe('{city: "Seoul", tags: ["a", NULL]}');
  await cell(1, 5).click();
  await page.keyboard.press("Enter");
  expect(JSON.parse(await page.locator(".detail pre").textContent())).toEqual({
    city: "Seoul",
    tags: ["a", null],
  });
});

test("copies a dragged rectangle", async () => {
  await cell(1, 1).dragTo(cell(2, 3));
  await page.keyboard.press("Control+c");
  await expect.poll(copied).toBe('\tNULL\t""\n2:1\t2:2\t2:3');
});

test("refuses to copy every row rather than copy some of them", async () => {
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await page.getByText("Nothing was copied.").waitFor();
  expect(await copied()).toBeUndefined();
});

test("resizes a column by mouse and by keyboard", async () => {
  const width = async () => (await cell(2, 1).boundingBox()).width;
  const before = await width();
  const handle = await page.locator(".resizer").first().boundingBox();
  await page.mouse.move(handle.x + 2, handle.y + 10);
  await page.mouse.down();
  await page.mouse.move(handle.x + 102, handle.y + 10);
  await page.mouse.up();
  await expect.poll(width).toBe(before + 100);
  expect(await page.locator("[aria-sort]").count()).toBe(0);

  for (const key of ["ArrowUp", "ArrowUp", "Shift+ArrowLeft"]) await page.keyboard.press(key);
  await expect.poll(width).toBe(before + 76);
});
