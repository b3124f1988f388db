// What an edit in the editor leaves in lakescope.json.
import { expect, test } from "vitest";
import { changesToSave } from "../../../client/connections/changes";
import { editConnection } from "../../../server/connections/editing";
import { USER_FILE, surroundings } from "../../support/connections";

const s3Section = { endpoint: "http://127.0.0.1:1" };
const rest = { type: "rest", uri: "https://catalog.test", warehouse: "staging", writable: true };
const glue = { type: "glue", profile: "staging", writable: true };
const sql = { type: "sql", uri: "postgresql://db.test/lake", writable: true };
const s3 = { type: "s3", uri: "s3://staging", s3: s3Section, writable: true, conditionalPuts: true };

async function saved(before, edit, stated?) {
  const { given, read } = surroundings({ [USER_FILE]: { lake: before } });
  await editConnection(given, {
    name: "lake",
    changes: changesToSave(before, { ...before, ...edit }, stated),
  });
  return JSON.parse(read(USER_FILE)).connections.lake;
}

test.each([
  [rest, { uri: "https://other.test" }],
  [rest, { warehouse: "prod" }],
  [glue, { profile: "prod" }],
  [glue, { region: "eu-west-1" }],
  [sql, { catalog: "prod" }],
])("%j is read-only once it leads to other tables, by %j", async (before, edit) => {
  expect(await saved(before, edit)).toEqual({ ...before, ...edit, writable: undefined });
});

test.each([{ uri: "s3://prod" }, { s3: { endpoint: "http://127.0.0.1:2" } }])(
  "the confirmation of conditional puts is withdrawn by %j",
  async (edit) => {
    expect(await saved(s3, edit)).toEqual({
      ...s3,
      ...edit,
      writable: undefined,
      conditionalPuts: undefined,
    });
  },
);

test.each([
  [rest, { spark: { url: "sc://spark.test" } }],
  [glue, { warehouse: "s3://new-tables", s3: s3Section }],
  [sql, { catalog: "lake" }],
  [rest, { uri: "https://Catalog.test:443/" }],
  [s3, { uri: "s3://staging/", s3: { endpoint: `${s3Section.endpoint}/` } }],
])("%j stays writable after %j", async (before, edit) => {
  expect(await saved(before, edit)).toEqual({ ...before, ...edit });
});

test("a permission that is given with the new address stays, and a setting that is cleared is removed", async () => {
  const edit = { warehouse: undefined, writable: true };
  expect(await saved(rest, edit, edit)).toEqual({ type: "rest", uri: rest.uri, writable: true });
});

test("only the settings that changed are written", () => {
  expect(changesToSave(rest, { ...rest, prefix: "dev", warehouse: undefined })).toEqual({
    prefix: "dev",
    warehouse: null,
  });
});
