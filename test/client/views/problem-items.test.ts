import { expect, test, vi } from "vitest";
import { failureOf } from "../../../client/base/failure";
import { denial, ioError } from "../../../format/base/errors";
import { toResponseError } from "../../../server/lsp/ipc/response-error";
import { isOutage, problemItems } from "../../../client/views/problem-items";

vi.mock("vscode", () => ({ ThemeIcon: class {}, ThemeColor: class {}, TreeItem: class {} }));

const labelsOf = (message) =>
  problemItems({ code: "io", message, remedy: "" }, "id", "/lake/t").map(({ label }) => label);

test("wraps a message at spaces, then at slashes, and loses none of it", () => {
  expect(
    labelsOf(`/lake/t/metadata/v2.json is\ncut short in s3://a-bucket/with-a-long/prefix/${"x".repeat(40)}`),
  ).toEqual([
    "metadata/v2.json is",
    "cut short in",
    "s3://a-bucket/with-a-long/",
    "prefix/",
    "x".repeat(32),
    "x".repeat(8),
  ]);
});

test("marks where a very long message is cut", () => {
  const labels = labelsOf("word ".repeat(1000));
  expect([labels.length, labels.at(-1).at(-1)]).toEqual([8, "…"]);
});

test("a refused sign-in is not retried unasked, as an outage is", () => {
  const failures = [ioError, denial].map((error) => failureOf(toResponseError(error("No.", "Wait."))));
  expect(failures.map(isOutage)).toEqual([true, false]);
});
