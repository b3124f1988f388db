// Slips in a connection's address and settings, against servers of the test's own. Each test goes on from the one before.
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const TOKEN = "token-of-the-user";

let editor, ui, workspace, first, second, store;

async function startServer(answer) {
  const heard = [];
  const server = createServer(({ url, headers: { authorization = "" } }, response) => {
    heard.push(authorization);
    const [status, body] = answer(url, authorization);
    response.writeHead(status).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const uri = `http://127.0.0.1:${server.address().port}`;
  return { heard, uri, stop: () => server.close().closeAllConnections() };
}

/** It lists one namespace, and only for the right token. */
const startCatalog = (namespace) =>
  startServer((url, authorization) => {
    if (!/^\/v1\/(config$|namespaces)/.test(url)) return [404, "{}"];
    if (authorization !== `Bearer ${TOKEN}`) return [401, "{}"];
    return [200, JSON.stringify({ namespaces: [[namespace]], identifiers: [] })];
  });

/** It lists one folder, which is named for the key that signed the request. */
const startStore = () =>
  startServer((url, authorization) => {
    const key = /Credential=(\w+)/.exec(authorization)?.[1];
    if (key === "STALE") return [403, "<Error><Code>InvalidAccessKeyId</Code></Error>"];
    const isTop = !new URL(url, "http://127.0.0.1").searchParams.get("prefix");
    const folder = isTop ? `<CommonPrefixes><Prefix>as_${key}/</Prefix></CommonPrefixes>` : "";
    return [200, `<ListBucketResult><IsTruncated>false</IsTruncated>${folder}</ListBucketResult>`];
  });

const settingsFile = () => path.join(workspace, "lakescope.json");
const saved = () => JSON.parse(readFileSync(settingsFile(), "utf8")).connections;
const editByHand = (changes) =>
  writeFileSync(settingsFile(), JSON.stringify({ connections: { ...saved(), ...changes } }, undefined, 2));
const writeAws = (name, text) => writeFileSync(path.join(editor.scratch, "home", ".aws", name), text);
const giveAwsKey = (id) =>
  writeAws("credentials", `[default]\naws_access_key_id = ${id}\naws_secret_access_key = its-secret\n`);

async function picture(name) {
  const folder = process.env.LAKESCOPE_PICTURES;
  if (folder) await ui.page.screenshot({ path: path.join(folder, `${name}.png`) });
}

/** By the palette, since each save redraws the tree. */
async function onConnection(command, name) {
  await ui.command(`Lakescope: ${command}`);
  await ui.pick("Choose a connection", name);
}

beforeAll(async () => {
  [editor, first, second, store] = await Promise.all([
    startEditor(),
    startCatalog("sales"),
    startCatalog("moved"),
    startStore(),
  ]);
  workspace = path.join(editor.scratch, "analytics");
  for (const folder of [path.join(workspace, "warehouse"), path.join(editor.scratch, "home", ".aws")])
    mkdirSync(folder, { recursive: true });
  writeAws("config", `[default]\nendpoint_url = ${store.uri}\n`);
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(async () => {
  await editor?.stop();
  for (const server of [first, second, store]) server?.stop();
});

test("offers the correction of an address in its prompt, and again when its test fails", async () => {
  await ui.page.locator(".welcome-view").getByRole("button", { name: "Add Connection" }).click();
  await ui.pick("Choose what to connect to", "REST");
  await ui.answer("A name for it", "prod");
  await ui.answer("The catalog's address", `${first.uri}/v1/config`);
  await ui.option(`${first.uri}corrected`).waitFor();
  await picture("address-correction");
  await ui.pick("That address is probably not right", "as you typed it");
  await ui.answer("The warehouse", "");
  await ui.pick("Choose how to sign in", "Bearer Token");
  await ui.answer("The token", TOKEN);
  await ui.answer("The S3 endpoint", store.uri);
  await ui.pick("Choose the credentials", "Default");
  await ui.page.getByRole("dialog").getByRole("button", { name: "Correct the Address" }).click();
  await ui.pick("Choose where to keep it", "This Workspace");
  await ui.node(/^sales/, 2).waitFor();
  expect(saved().prod.uri).toBe(first.uri);
});

test("corrects a saved address from its error in the tree, and keeps its token", async () => {
  editByHand({ prod: { ...saved().prod, uri: `${first.uri}/v1/` } });
  await ui.node(/^The address is probably/, 2).click();
  await ui.page.getByRole("button", { name: "Correct the Address" }).waitFor();
  await picture("address-error");
  await ui.takeOffer("Correct the Address");
  await ui.node(/^sales/, 2).waitFor();
  expect(saved().prod.uri).toBe(first.uri);
});

test("offers the correction in Test Connection too", async () => {
  editByHand({ prod: { ...saved().prod, uri: `${first.uri.replace("http://", "")}/v1` } });
  await ui.node(/^prod cannot be used/).waitFor();
  await onConnection("Test Connection", "prod");
  expect(await ui.takeOffer("Correct the Address")).toContain(`The address is probably ${first.uri}.`);
  await ui.node(/^sales/, 2).waitFor();
});

test("keeps the token through a slash, and asks before it goes to another address", async () => {
  for (const uri of [`${first.uri}/`, second.uri]) {
    await onConnection("Edit Connection", "prod");
    await ui.pick("Choose what to change", "Address");
    await ui.answer("The catalog's address", uri);
    await ui.pick("Choose what to change", "Test and Save");
    if (uri !== second.uri) await eventually(() => saved().prod.uri).toBe(uri);
  }
  await ui.option("Send to the New Address").waitFor();
  await picture("secrets-question");
  expect(second.heard).toEqual([]);
  await ui.pick("The address has changed", "Send to the New Address");
  await ui.node(/^moved/, 2).waitFor();
});

test("tells of an address that was changed by hand, and sends nothing until the token is entered again", async () => {
  first.heard.length = 0;
  editByHand({ prod: { ...saved().prod, uri: first.uri } });
  await ui.node(/^prod cannot be used/).waitFor();
  await ui.node(/^Enter it again/, 2).waitFor();
  await picture("secrets-left");
  expect(await ui.takeOffer("Review Secrets")).toContain("Its stored token was not sent there.");
  await ui.pick("The address has changed", "Enter Again");
  await ui.pick("Choose how to sign in", "Bearer Token");
  expect(first.heard).toEqual([]);
  await ui.answer("The token", TOKEN);
  await ui.node(/^sales/, 2).waitFor();
});

test("offers a connection for a URL, which then takes new AWS credentials with no reload", async () => {
  giveAwsKey("STALE");
  await ui.command("Lakescope: Open Table");
  await ui.pick("Choose what to open", "S3 URL");
  await ui.answer("The table's folder", "s3://raw-events/clicks");
  expect(await ui.takeOffer("Add Connection")).toContain("No connection covers s3://raw-events");
  giveAwsKey("FIRST");
  for (const [prompt, value] of [
    ["A name for it", "raw_events"],
    ["The bucket", "s3://raw-events"],
  ]) {
    await ui.quickInput.locator(".quick-input-message", { hasText: prompt }).waitFor();
    expect(await ui.quickInput.getByRole("textbox").inputValue()).toBe(value);
    await ui.answer(prompt, value);
  }
  await ui.answer("The S3 endpoint", store.uri);
  await ui.pick("Choose the credentials", "Default");
  await ui.pick("Choose where to keep it", "This Workspace");
  await ui.node(/^as_FIRST/, 2).waitFor();

  giveAwsKey("SECOND");
  await ui.command("Lakescope: Refresh Tables");
  await ui.node(/^as_SECOND/, 2).waitFor();
});

test("uses a newly stored key, and keeps it when the endpoint gets a slash", async () => {
  for (const endpoint of [store.uri, `${store.uri}/`]) {
    await onConnection("Edit Connection", "raw_events");
    await ui.pick("Choose what to change", "Storage");
    await ui.answer("The S3 endpoint", endpoint);
    if (endpoint === store.uri) {
      await ui.pick("Choose the credentials", "Access Key");
      await ui.answer("The access key id", "OWN");
      await ui.answer("The secret access key", "its-own-secret");
    } else await ui.pick("Choose the credentials", "Keep the Stored Key");
    store.heard.length = 0;
    await ui.pick("Choose what to change", "Test and Save");
    await ui.node(/^as_OWN/, 2).waitFor();
    await eventually(() => saved().raw_events.s3.endpoint).toBe(endpoint);
    expect(store.heard.at(-1)).toContain("Credential=OWN");
  }
});

const lite = { type: "sql", uri: "sqlite:///warehouse/catalog.db", warehouse: "warehouse" };

test("lists a SQLite catalog's table once, and still finds it by its folder's name", async () => {
  editByHand({ lite });
  await ui.choose(ui.node(/^lite/), "Create Namespace");
  await ui.answer("The name of the namespace", "shop");
  await ui.apply();
  await ui.choose(ui.node(/^shop/, 2), "Create Table");
  await ui.answer("The name of the table", "orders");
  await ui.answer("The columns", "id INT");
  await ui.answer("The partitioning", "");
  await ui.apply();
  await ui.node(/^orders Iceberg/, 3).waitFor();

  writeFileSync(path.join(workspace, "count.lake.sql"), "SELECT 4200 + count(*) AS n FROM orders;\n");
  await ui.command("Lakescope: Refresh Tables");
  await ui.openFile("count.lake.sql");
  await ui.page.locator(".codelens-decoration a:visible", { hasText: /Run$/ }).first().click();
  await ui.tab.getByText(/^4,?200$/).waitFor();
  await picture("sqlite-once");
  expect(await ui.tree.getByRole("treeitem", { name: /^orders/ }).count()).toBe(1);
});

test("shows a misspelt key on its own connection, whose table is then not changed as a folder", async () => {
  editByHand({ lite: { ...lite, writeable: false } });
  await ui.node(/^lite cannot be used/).waitFor();
  await ui.node(/^prod REST/).waitFor();
  await ui.node(/^as_OWN/, 2).waitFor();
  await ui.node(/Did you mean "writable"/, 2).click();
  await ui.takeOffer("Open Connection Settings");
  await eventually(() => ui.editorText()).toContain("writeable");
  await picture("misspelt-key");
  await ui.node(/^orders Iceberg/, 1).waitFor();
  expect(await ui.menuOf(ui.node(/^orders Iceberg/, 1))).not.toContainEqual(
    expect.stringContaining("Insert Rows"),
  );
});
