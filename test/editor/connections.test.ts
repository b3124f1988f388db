// A REST catalog over S3, from Add Connection to a compaction. Each test goes on from where the one before it stopped.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { startMinio } from "../services/support/minio";
import { startRest } from "../services/support/rest";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

let editor, ui, minio, rest, cli, settingsFile;

const saved = () => JSON.parse(readFileSync(settingsFile, "utf8")).connections;
const operations = async () =>
  (await cli.sql("witness.sales.orders", "SELECT operation FROM t.snapshots")).flat();

/** `npm run screenshots` names a folder for the picture in the docs. */
async function picture(name) {
  const folder = process.env.LAKESCOPE_PICTURES;
  if (folder) await ui.page.screenshot({ path: path.join(folder, `${name}.png`) });
}

async function startCatalog() {
  minio = await startMinio();
  const s3 = { location: `${await minio.bucket("lake")}/warehouse`, endpoint: minio.endpoint };
  const home = path.join(editor.scratch, "witness");
  mkdirSync(path.join(home, "lakescope"), { recursive: true });
  rest = await startRest(home, { s3: { ...s3, ...minio.credentials } });

  // The command line has settings of its own, so the editor knows nothing that it is not told.
  const connections = { witness: { type: "rest", uri: rest.uri, writable: true } };
  writeFileSync(path.join(home, "lakescope", "lakescope.json"), JSON.stringify({ connections }));
  cli = commandLine(cliScript, { ...minio.env, HOME: home, XDG_CONFIG_HOME: home });
  const inserts = [0, 1, 2, 3, 4].map(
    (day) =>
      `INSERT INTO sales.orders SELECT ${day * 8} + n, DATE '2026-03-0${day + 1}', ['open', 'paid', 'shipped'][n % 3 + 1],
       19.5 * (n + ${day}) FROM range(1, 9) r(n)`,
  );
  await cli.sql(
    "witness",
    `CREATE NAMESPACE sales; CREATE NAMESPACE web; CREATE TABLE sales.customers (id INT, name STRING);
     CREATE TABLE sales.orders (id INT, day DATE, status STRING, amount DECIMAL(9, 2)); ${inserts.join(";")}`,
  );
}

beforeAll(async () => {
  editor = await startEditor();
  const workspace = path.join(editor.scratch, "analytics");
  settingsFile = path.join(workspace, "lakescope.json");
  mkdirSync(workspace);
  const window = { viewport: { width: 1360, height: 760 }, deviceScaleFactor: 1.5 };
  [ui] = await Promise.all([Workbench.open(editor, workspace, window), startCatalog()]);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(async () => {
  await editor?.stop();
  await rest?.stop();
  await minio?.stop();
});

async function giveStorage(secret) {
  await ui.answer("The S3 endpoint", minio.endpoint);
  await ui.pick("Choose the credentials", "Access Key");
  await ui.answer("The access key id", minio.credentials.accessKeyId);
  await ui.answer("The secret access key", secret);
}

test("adds a connection, whose test catches a wrong key, and writes no secret to its settings", async () => {
  await ui.page.locator(".welcome-view").getByRole("button", { name: "Add Connection" }).click();
  await ui.pick("Choose what to connect to", "REST");
  await ui.answer("A name for it", "prod");
  await ui.answer("The catalog's address", rest.uri);
  await ui.answer("The warehouse", "");
  await ui.pick("Choose how to sign in", "None");
  await giveStorage("a-mistyped-key");
  await ui.page.getByRole("dialog").getByText("The catalog answers, but the files").waitFor();
  await ui.page.getByRole("button", { name: "Change an Answer" }).click();
  await ui.pick("Choose what to change", "Storage");
  await giveStorage(minio.credentials.secretAccessKey);
  await ui.pick("Choose what to change", "Test and Save");
  await ui.pick("Choose where to keep it", "This Workspace");

  await ui.node(/^prod REST · read-only/).waitFor();
  expect(saved()).toEqual({ prod: { type: "rest", uri: rest.uri, s3: { endpoint: minio.endpoint } } });
  expect(readFileSync(settingsFile, "utf8")).not.toContain(minio.credentials.secretAccessKey);
});

test("browses it down to rows and a manifest", async () => {
  await ui.expand(/^sales/, 2);
  await ui.node(/^orders Iceberg/, 3).click();
  await ui.tab.getByText(/^40 rows/).waitFor();
  await ui.expand(/^orders/);
  await ui.expand(/^Snapshots/);
  for (const level of [5, 6]) await ui.expand(/./, level);
  await ui.choose(ui.node(/./, 7), "Open File");
  await eventually(() => ui.editorText()).toContain("s3://lake/warehouse/sales/orders/data/");
  await ui.command("View: Close Editor");
  await ui.collapse(/^Snapshots/);
});

test("is refused a write, marks the connection writable from the refusal, and compacts", async () => {
  await ui.choose(ui.node(/^orders/), "Compact Data Files");
  await ui.page.getByRole("button", { name: "Mark Writable" }).waitFor();
  await picture("connections");
  expect(await operations()).not.toContain("replace");
  expect(await ui.takeOffer("Mark Writable")).toContain("The connection prod is read-only.");

  expect(await ui.apply()).toMatch(/Downloads up to/);
  await ui.node(/^Snapshots 6/).waitFor();
  await ui.node(/^prod REST · writable/).waitFor();
  expect(saved().prod.writable).toBe(true);
  expect((await operations()).at(-1)).toBe("replace");
  expect(await cli.sql("witness.sales.orders", "SELECT count(*)::INT FROM t.files")).toEqual([[1]]);
  await ui.tab.getByText(/^40 rows/).waitFor();
});

test("compares two of its metadata files, which only the connection can reach", async () => {
  await ui.expand(/^Metadata Files/);
  await ui.choose(ui.node(/\.metadata\.json/, 5), "Open File");
  await ui.page.getByText("Compare with Previous Version").click();
  await ui.page
    .locator(".monaco-diff-editor .view-line", { hasText: "last-sequence-number" })
    .last()
    .waitFor();
});

test("shows the table's storage and health", async () => {
  await ui.choose(ui.node(/^orders/), "Show Storage");
  await ui.tab.getByRole("row", { name: "The whole folder" }).waitFor();
  await ui.choose(ui.node(/^orders/), "Show Health");
  await ui.finding(/^prod\.sales\.orders (healthy|\d+ finding)/).waitFor();
});

test("follows a rename and a new namespace, and shows a dead catalog in place", async () => {
  await ui.collapse(/^orders/);
  await ui.choose(ui.node(/^customers/), "Rename Table");
  await ui.answer("The name of the table", "buyers");
  expect(await ui.apply()).toContain("Rename prod.sales.customers to prod.sales.buyers.");
  await ui.node(/^buyers Iceberg/, 3).waitFor();
  expect(await ui.node(/^customers/).count()).toBe(0);

  await ui.choose(ui.node(/^prod/), "Create Namespace");
  await ui.answer("The name of the namespace", "audit");
  await ui.apply();
  await ui.node(/^audit/, 2).waitFor();

  await rest.stop();
  await ui.command("Lakescope: Refresh Tables");
  await ui.node(new URL(rest.uri).host, 2).waitFor();
});

test("signs for a host in the workspace's file only once the user has chosen to, and keeps a customer key secret", async () => {
  // This spelling of 127.0.0.1 counts as another machine.
  const endpoint = minio.endpoint.replace("127.0.0.1", "[::ffff:7f00:1]");
  const raw = { type: "s3", uri: "s3://lake", s3: { endpoint } };
  writeFileSync(settingsFile, JSON.stringify({ connections: { ...saved(), raw } }));
  const dialog = ui.page.getByRole("dialog");
  // By the palette, since each save redraws the tree, and a menu that is open then loses its row.
  async function editAndTest() {
    await ui.command("Lakescope: Edit Connection");
    await ui.pick("Choose a connection", "raw");
    await ui.pick("Choose what to change", "Test and Save");
  }
  await ui.node(/^raw/).waitFor();
  await editAndTest();
  await dialog.getByText("would have your AWS credentials sign requests").waitFor();
  await ui.page.getByRole("button", { name: "Change an Answer" }).click();
  await ui.pick("Choose what to change", "Storage");
  await ui.answer("The S3 endpoint", endpoint);
  await ui.pick("Choose the credentials", "Default");
  await ui.pick("Choose what to change", "Save Without Testing");
  await ui.page.locator(".statusbar").getByText("Saved raw").waitFor();

  // The editor has no AWS credentials, and that it looks for them shows that the choice was kept.
  await editAndTest();
  await dialog.getByText("No AWS credentials were found").waitFor();
  await ui.page.getByRole("button", { name: "Change an Answer" }).click();
  await ui.pick("Choose what to change", "Encryption");
  await ui.pick("Choose how the store encrypts", "SSE-C");
  await ui.answer("The 256-bit key", Buffer.alloc(32, 7).toString("base64"));
  await ui.pick("Choose what to change", "Save Without Testing");
  await eventually(() => saved().raw).toEqual({ ...raw, s3: { endpoint, sse: { type: "custom" } } });
});
