import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { CHANGES } from "../../client/commands/changes";
import { argumentsOf, contextValueOf, menuOf, namespaceMenuOf } from "../../client/menus";
import { FORMATS } from "../../client/base/formats";
import { operationSchema } from "../../format/model/operation";
import { manifest } from "../../scripts/project.mjs";

vi.mock("vscode", () => ({ workspace: { isTrusted: true } }));

const { commands, configuration, menus, languages } = manifest.contributes;
const table = { location: "/t", name: "t", format: "iceberg" };
const part = (subject, column?) => ({
  nodeType: "part",
  table,
  path: ["k"],
  outline: { label: "k", subject },
  column,
});
const offers = (node, refusals = {}) => menuOf(node, { refusals }).split(" ").slice(1);

test("every kind of change has a command, but for the rewrites that refusals offer", () => {
  const kinds = operationSchema.options.map(({ shape }) => shape.kind.value);
  const covered = new Set([
    "create-table",
    "convert-to-delta",
    "repartition",
    "rewrite-columns",
    "replace-table",
    "repair",
    ...["publish-changes", "rewrite-table-path"],
    ...["create-namespace", "drop-namespace", "register-table", "rename-table", "drop-table"],
    ...Object.values(CHANGES).map(({ kind }) => kind),
  ]);
  expect(covered).toEqual(new Set(kinds));
});

test.each(Object.entries(CHANGES))(
  "%s is in the palette and the tree under its own title",
  (name, { title }) => {
    const command = `lakescope.${name}`;
    expect(commands.find((entry) => entry.command === command).title.replace(/( \(\w+\))?…?$/, "")).toBe(
      title,
    );
    expect([...menus["view/item/context"], ...menus["lakescope.maintenance"]]).toContainEqual(
      expect.objectContaining({ command, when: `view == lakescope.tables && viewItem =~ /\\b${name}\\b/` }),
    );
  },
);

test.each([
  ["Commands", commands.map(({ command }) => command)],
  ["Settings", Object.keys(configuration.properties)],
])("the documentation lists exactly the %s that exist", (heading, declared) => {
  const page = readFileSync(new URL("../../docs/editor.md", import.meta.url), "utf8");
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  const listed = [...section.matchAll(/^\| `(lakescope\.\w+)`/gm)].map(([, id]) => id);
  expect(listed.toSorted()).toEqual(declared.toSorted());
});

test("each format's language claims files only in the folder that marks its tables", () => {
  const folders = (patterns) => new Set(patterns.map((pattern) => pattern.split("/")[1]));
  for (const { language, markers } of Object.values(FORMATS)) {
    expect(folders(languages.find(({ id }) => id === language).filenamePatterns)).toEqual(folders(markers));
  }
});

test("going back to a version has the name that the table's format gives it", () => {
  const names = (format, isCurrent) =>
    offers({ ...part({ kind: "version", id: "1", isCurrent }), table: { ...table, format } }).filter(
      (name) => CHANGES[name]?.kind === "roll-back",
    );
  expect(names("iceberg", false)).toEqual(["rollBack"]);
  expect(names("delta", false)).toEqual(["restore"]);
  expect(names("delta", true)).toEqual([]);
});

test("a menu leaves out the changes that the table refuses", () => {
  const node = { nodeType: "table", table };
  expect(offers(node)).toContain("compact");
  expect(offers(node, { compact: { message: "No.", remedy: "" } })).toEqual(
    offers(node).filter((name) => CHANGES[name]?.kind !== "compact"),
  );
});

test("a menu keeps a change whose refusal has a way round it", () => {
  const hasCompact = (compact, hasSpark?) =>
    menuOf({ nodeType: "table", table }, { refusals: { compact }, hasSpark }).includes(" compact ");
  expect(hasCompact({ unlock: { connection: "prod", setting: "writable" } })).toBe(true);
  expect(hasCompact({ isLimit: true }, true)).toBe(true);
  expect(hasCompact({ isLimit: true }, false)).toBe(false);
  expect(hasCompact({}, true)).toBe(false);
});

test("only a catalog has namespaces and renames, and only what a file names can be removed", () => {
  const connection = (type, more = {}) => ({
    address: "catalog://c",
    settings: { type },
    isCatalog: type !== "s3",
    ...more,
  });
  const at = (entry, address = entry.address) =>
    namespaceMenuOf({ connection: entry, address }).split(" ").slice(1);
  expect(at(connection("rest"), "catalog://c/sales")).toEqual([
    "createNamespace",
    "createTable",
    "registerTable",
    "dropNamespace",
    "copy",
  ]);
  expect(at(connection("s3"), "catalog://c/sales")).toEqual(["createTable", "copy"]);
  expect(at(connection("rest"))).not.toContain("removeConnection");
  expect(at(connection("rest", { settingsFile: "/lakescope.json" }))).toContain("removeConnection");
  expect(offers({ nodeType: "table", table, connection: connection("rest") })).toContain("dropTable");
  expect(offers({ nodeType: "table", table, connection: connection("s3") })).not.toContain("dropTable");
  expect(offers({ nodeType: "table", table })).not.toContain("dropTable");
});

test("a column offers only what is legal for it", () => {
  const element = {
    isNamed: false,
    isStruct: false,
    canDrop: false,
    canMakeOptional: false,
    widerTypes: ["BIGINT"],
  };
  expect(offers(part({ kind: "column", path: ["a", "element"] }, element))).toEqual(["widenColumn", "copy"]);
});

test("the current version cannot be rolled back to, nor the main branch dropped", () => {
  expect(offers(part({ kind: "version", id: "1", isCurrent: false }))).toContain("rollBack");
  expect(offers(part({ kind: "version", id: "2", isCurrent: true }))).not.toContain("rollBack");
  expect(offers(part({ kind: "branch", name: "audit" }))).toContain("dropBranch");
  expect(offers(part({ kind: "branch", name: "main" }))).not.toContain("dropBranch");
});

test("a node passes its version on with every digit", () => {
  const id = "9223372036854775807";
  expect(argumentsOf(part({ kind: "version", id }))).toMatchObject({
    table: "/t",
    at: { kind: "version", id },
  });
});

test("only a table that was opened by hand can be taken off the list", () => {
  const isRemovable = (node, opened) =>
    contextValueOf(node, { opened: () => opened, status: () => undefined }).endsWith(" removeTable");
  expect(isRemovable({ nodeType: "table", table }, [table])).toBe(true);
  expect(isRemovable({ nodeType: "table", table }, [])).toBe(false);
  expect(isRemovable(part({ kind: "schema" }), [table])).toBe(false);
});
