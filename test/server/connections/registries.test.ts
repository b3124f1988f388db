// A store and a catalog that the source knows nothing of, each added with one call.
import { readFileSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { planOperation } from "../../../format";
import { catalogSource } from "../../../format/catalogs/commits";
import { registerCatalog } from "../../../format/catalogs/registry/catalogs";
import { parseMetadata } from "../../../format/iceberg/metadata/metadata";
import { parseScript } from "../../../format/sql/statements/statements";
import { missingSecret } from "../../../format/storage/connection/secret-variables";
import { askSecret, settingTopic } from "../../../format/storage/connection/questions";
import { localStorage } from "../../../format/storage/local/local";
import { registerStore } from "../../../format/storage/registry/stores";
import { concealed } from "../../../server/connections/concealing";
import { testConnection } from "../../../server/connections/connection-test";
import { connectionForms } from "../../../server/connections/forms";
import { contentsOf } from "../../../server/connections/listing";
import { settingsJsonSchema } from "../../../server/connections/settings";
import { scopeOf, withConnections } from "../../../server/service/scope";
import { USER_FILE, failure, surroundings } from "../../support/connections";
import { signal, temporaryFolder, work } from "../../support/tables";

const VAULT_KEY = "key-of-the-vault";
const PASSPHRASE = "passphrase-of-the-index";
const opened = [];

/** `vault://x` is the file `x` under `folder`. */
function vaultStorage({ folder, vaultKey }) {
  const path = (location) => {
    if (vaultKey !== VAULT_KEY) throw new Error("The vault is locked.");
    if (!location.startsWith("vault://")) throw new Error(`${location} is not in the vault.`);
    return `${folder}/${location.slice("vault://".length)}`;
  };
  const passed = ["read", "readRange", "stat", "list", "create", "overwrite", "delete", "localCopy"].map(
    (name) => [name, async (location, ...rest) => localStorage[name](path(location), ...rest)],
  );
  return {
    ...Object.fromEntries(passed),
    async *walk(location, cancel) {
      for await (const file of localStorage.walk(path(location), cancel))
        yield { ...file, location: file.location.replace(`${folder}/`, "vault://") };
    },
    deleteAll: (locations) => localStorage.deleteAll(locations.map(path)),
    move: (from, to) => localStorage.move(path(from), path(to)),
    adopt: (localPath, location) => localStorage.adopt(localPath, path(location)),
  };
}

/** A JSON file that lists the tables of the namespace `sales`. It has only a catalog's methods for reading. */
function indexCatalog({ file }, storage) {
  const tables = () => JSON.parse(readFileSync(file, "utf8"));
  return {
    namespaces: async (parent) => (parent.length === 0 ? [["sales"]] : []),
    tables: async () => Object.entries(tables()).map(([name, { format }]) => ({ name, format })),
    hasTable: async ({ name }) => name in tables(),
    async loadTable({ name }) {
      const { format, location } = tables()[name];
      if (format === "delta") return { format, location, storage };
      const load = async (previous) =>
        previous ??
        catalogSource(storage, parseMetadata(await storage.read(location), location), location, "1");
      return { format, operations: { load } };
    },
    [Symbol.asyncDispose]: async () => undefined,
  };
}

registerStore({
  type: "vault",
  schemes: ["vault"],
  displayName: "Vault",
  description: "A shelf of the vault.",
  form: { label: "Vault Shelf", description: "folders of tables" },
  uri: { pattern: /^vault:\/\/\w+/, example: "vault://shelf", prompt: "The shelf", namesBucket: true },
  needsConditionalPuts: true,
  schema: ({ text }) => ({ folder: text }),
  secrets: ["vaultKey"],
  pyiceberg: {
    translate: ({ properties }) => ({
      settings: { folder: properties.get("vault.folder") },
      secrets: { vaultKey: properties.get("vault.key") },
    }),
  },
  topics: async ({ folder }) => [
    settingTopic("Vault", "vault.folder", "The vault's folder", { value: folder }),
    { label: "Vault Key", questions: [askSecret("vaultKey", "The vault's key")] },
  ],
  addresses: () => [],
  resolve: ({ settings, secrets }) => ({ ...settings, vaultKey: secrets.vaultKey }),
  open: async (options) => (opened.push("vault"), vaultStorage(options)),
});

registerCatalog({
  type: "index",
  description: "A JSON file of tables.",
  schema: ({ text, conditionalPuts }) => ({ file: text, conditionalPuts }),
  secrets: ["passphrase"],
  pyiceberg: {
    translate: ({ properties }) => ({
      settings: { file: properties.get("index.file") },
      secrets: { passphrase: properties.get("index.passphrase") },
    }),
  },
  forms: ({ file }) => [
    {
      ...{ kind: "Index", label: "Index File", description: "tables of either format" },
      topics: [
        settingTopic("File", "file", "The index's file", { value: file }),
        { label: "Passphrase", questions: [askSecret("passphrase", "The passphrase")] },
      ],
    },
  ],
  describe: ({ file }) => ({ kind: "Index", target: file, addresses: [`file://${file}`], identity: [file] }),
  resolve({ name, settings, secrets }) {
    if (secrets.passphrase !== PASSPHRASE) throw missingSecret(name, "passphrase", "a passphrase");
    return { file: settings.file };
  },
  open: async (options, storage) => (opened.push("index"), indexCatalog(options, storage)),
});

const variables = {
  ...{ LAKESCOPE_SHOP_PASSPHRASE: PASSPHRASE, LAKESCOPE_SHOP_VAULT_KEY: VAULT_KEY },
  LAKESCOPE_SHELF_VAULT_KEY: VAULT_KEY,
};
let shop, shelf;

const workspace = (connections = { shop, shelf }, rest = { variables }) =>
  surroundings({ [USER_FILE]: connections }, rest);

async function rows({ service }, query) {
  const scope = scopeOf(service, await withConnections(service, {}));
  return (await service.query(undefined, query, signal, undefined, scope)).rows;
}

beforeAll(async () => {
  const folder = temporaryFolder();
  const storage = { ...localStorage, ...vaultStorage({ folder, vaultKey: VAULT_KEY }) };
  for (const [name, definition] of [
    ["orders", "USING iceberg AS FROM (VALUES (1, 10), (2, 20), (1, 5)) v(customer, amount)"],
    ["customers", "USING delta AS FROM (VALUES (1, 'Ada'), (2, 'Bo')) v(id, name)"],
  ]) {
    const [{ operation }] = parseScript(`CREATE TABLE t ${definition}`);
    await using plan = await planOperation(storage, `vault://shelf/${name}`, operation, work);
    await plan.apply(work);
  }
  const tables = {
    orders: { format: "iceberg", location: "vault://shelf/orders/metadata/v1.metadata.json" },
    customers: { format: "delta", location: "vault://shelf/customers" },
  };
  writeFileSync(`${folder}/index.json`, JSON.stringify(tables));
  shop = { type: "index", file: `${folder}/index.json`, vault: { folder } };
  shelf = { type: "vault", uri: "vault://shelf", vault: { folder } };
});

test("a query joins an Iceberg and a Delta table of the new catalog, in the new store", async () => {
  const setup = workspace();
  await setup.connections.named("shop");
  expect(opened).toEqual([]);
  const query = `SELECT name, sum(amount)::INT FROM shop.sales.orders
    JOIN shop.sales.customers ON id = customer GROUP BY 1 ORDER BY 1`;
  expect(await rows(setup, query)).toEqual([
    ["Ada", 15],
    ["Bo", 20],
  ]);
  expect(opened).toEqual(["index", "vault"]);
});

test("the catalog's tables are listed, tested and linted in their own formats", async () => {
  const { connections, service, entries } = workspace();
  expect(await entries()).toMatchObject([
    { name: "shop", kind: "Index", isCatalog: true, target: shop.file, isWritable: false },
    { name: "shelf", kind: "Vault", isCatalog: false, target: "vault://shelf", isWritable: false },
  ]);
  expect((await contentsOf(await connections.named("shop"), ["sales"], signal)).tables).toMatchObject([
    { name: "shop.sales.customers", format: "delta" },
    { name: "shop.sales.orders", format: "iceberg" },
  ]);
  expect((await testConnection(connections, { name: "shop" }, signal)).summary).toContain(
    "The metadata of shop.sales.customers was read from vault://shelf/customers.",
  );
  for (const [name, format] of [
    ["customers", "delta"],
    ["orders", "iceberg"],
  ]) {
    const address = `catalog://shop/sales/${name}`;
    expect(await service.lint(address, "files", work)).toMatchObject({ address, format, findings: [] });
    // A table that has not changed is not parsed again.
    expect(await service.open(address)).toBe(await service.open(address));
  }
});

test("the store is a connection of its own, which serves its URLs", async () => {
  const setup = workspace();
  expect(await rows(setup, "SELECT count(*)::INT FROM shelf.orders")).toEqual([[3]]);
  expect((await setup.service.open("vault://shelf/customers")).format).toBe("delta");
  expect(await failure(setup.service.open("other://shelf/t"))).toContain(
    "reads only local disks, S3, and Vault",
  );
});

test("a Delta table in the catalog is changed only once conditional puts are confirmed", async () => {
  const [{ operation }] = parseScript("ALTER TABLE t SET TBLPROPERTIES ('team' = 'sales')");
  const change = async (settings) => {
    const { service } = workspace({ shop: { ...shop, ...settings } });
    await using plan = await service.plan("shop.sales.customers", operation, work);
    return await plan.apply(work);
  };
  await expect(change({})).rejects.toMatchObject({ unlock: { setting: "writable" } });
  await expect(change({ writable: true })).rejects.toMatchObject({ unlock: { setting: "conditionalPuts" } });
  expect((await change({ writable: true, conditionalPuts: true })).kind).toBe("committed");
});

test.each([
  [{ type: "index" }, /"connections.a.file" is missing/],
  [{ type: "index", file: "f", colour: "red" }, /has no setting "colour"/],
  [{ type: "index", file: "f", passphrase: "x" }, /"connections.a.passphrase" is a secret/],
  [{ type: "vault", uri: "shelf" }, /must look like vault:\/\/shelf/],
  [{ type: "glue", vault: { folder: 1 } }, /"connections.a.vault.folder" is missing or wrong/],
  [{ type: "other" }, /rest, sql, glue, index, s3, vault, pyiceberg/],
])("the settings %j are refused", async (a, expected) => {
  expect(await failure(workspace({ a }).connections.named("a"))).toMatch(expected);
});

test("the JSON schema describes both", () => {
  expect(settingsJsonSchema()).toMatch(/A JSON file of tables\.[^]*A shelf of the vault\./);
});

test("their questions are offered as plain data", async () => {
  const forms = await connectionForms(workspace().given, shop);
  expect(JSON.parse(JSON.stringify(forms))).toEqual(forms);
  const topicsOf = (kind) => forms.find((form) => form.kind === kind).topics;
  const labelsOf = (kind) => topicsOf(kind).map(({ label }) => label);
  expect(forms.map(({ kind }) => kind)).toEqual([
    "REST",
    "Glue",
    "S3",
    "PostgreSQL",
    "SQLite",
    "Index",
    "Vault",
  ]);
  expect(labelsOf("Index")).toEqual([
    "File",
    "Passphrase",
    "Storage",
    "Encryption",
    "Vault",
    "Vault Key",
    "Spark",
  ]);
  expect(labelsOf("Vault")).toEqual(["Address", "Vault", "Vault Key", "Delta Writers", "Spark"]);
  expect(labelsOf("REST")).toContain("Vault Key");
  expect(topicsOf("Index")[0]).toMatchObject({
    current: shop.file,
    questions: [{ answer: "settings.file" }],
  });
});

test("their secrets come from the editor's storage, are tied to the address, and are concealed", async () => {
  const [{ secretKeys }] = await workspace().entries();
  const stored = { [secretKeys.passphrase]: PASSPHRASE, [secretKeys.vaultKey]: VAULT_KEY };
  const storedSecrets = async (keys) => keys.map((key) => stored[key]);
  const count = (settings) =>
    rows(workspace({ shop: settings }, { storedSecrets }), "SELECT count(*)::INT FROM shop.sales.orders");
  expect(await count(shop)).toEqual([[3]]);
  expect(await failure(count({ ...shop, file: "/elsewhere" }))).toMatch(
    /needs a passphrase.*LAKESCOPE_SHOP_PASSPHRASE/,
  );
  expect(concealed(`${PASSPHRASE} and ${VAULT_KEY}`)).toBe("*** and ***");
});

test("PyIceberg's configuration can name them", async () => {
  const py = {
    ...{ type: "index", "index.file": shop.file, "index.passphrase": PASSPHRASE },
    ...{ "vault.folder": shop.vault.folder, "vault.key": VAULT_KEY },
  };
  const setup = surroundings({ "home/.pyiceberg.yaml": JSON.stringify({ catalog: { py } }) });
  expect(await rows(setup, "SELECT count(*)::INT FROM py.sales.customers")).toEqual([[2]]);
});
