import { expect, test } from "vitest";
import { changesToSave } from "../../client/connections/changes";

const rest = { type: "rest", uri: "https://catalog.test", warehouse: "staging", writable: true };
const glue = { type: "glue", profile: "staging", writable: true };
const sql = { type: "sql", uri: "postgresql://db.test/lake", writable: true };
const s3 = { type: "s3", uri: "s3://staging", writable: true, conditionalPuts: true };

const saved = (before, edit, stated?) => changesToSave("lake", before, { ...before, ...edit }, stated);

test.each([
  [rest, { uri: "https://other.test" }],
  [rest, { warehouse: "prod" }],
  [glue, { profile: "prod" }],
  [glue, { region: "eu-west-1" }],
  [sql, { catalog: "prod" }],
])("%j is read-only once it leads to other tables, by %j", (before, edit) => {
  expect(saved(before, edit)).toEqual({ ...edit, writable: null });
});

test.each([{ uri: "s3://prod" }, { s3: { endpoint: "https://store.test" } }])(
  "the word on conditional puts does not go with %j",
  (edit) => {
    expect(saved(s3, edit)).toEqual({ ...edit, writable: null, conditionalPuts: null });
  },
);

test.each([
  [rest, { spark: { url: "sc://spark.test" } }],
  [glue, { warehouse: "s3://new-tables" }],
  [sql, { catalog: "lake" }],
])("%j stays writable after %j", (before, edit) => {
  expect(saved(before, edit)).toEqual(edit);
});

test("leave that is given with the new address stays, and a setting that is cleared is removed", () => {
  const edit = { warehouse: undefined, writable: true };
  expect(saved(rest, edit, edit)).toEqual({ warehouse: null });
});
