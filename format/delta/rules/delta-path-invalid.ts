import { stringOf } from "../../codec/json/node";
import { quoted } from "../../model/finding";
import { type DeltaRule, memberOf } from "./document/document";
import { add, remove } from "./document/examples";

const STRAY_PERCENT = /%(?![0-9a-f]{2})/gi;

export const pathInvalid: DeltaRule = {
  code: "delta-path-invalid",
  severity: "error",
  explanation:
    "A path in the log is a URI, so a space is `%20` and a percent sign is `%25`. Spark cannot read a table with " +
    "a live file whose path is not one. In actions other than `add` this is a warning.",

  *check({ actions }) {
    for (const { kind, body } of actions) {
      const path = kind === "commitInfo" ? undefined : stringOf(memberOf(body, "path"));
      if (path === undefined) continue;
      const { value, span } = path;
      const hasPercent = value.search(STRAY_PERCENT) >= 0;
      if (!hasPercent && !value.includes(" ")) continue;
      const escaped = JSON.stringify(value.replace(STRAY_PERCENT, "%25").replaceAll(" ", "%20"));
      const [fault, remedy] = hasPercent ? ["a % without two hex digits", "%25"] : ["a raw space", "%20"];
      const { start, end } = span;
      yield {
        span,
        severity: kind === "add" ? "error" : "warning",
        message: `The path ${quoted(value)} has ${fault}, so it is not a URI. Spark fails when it comes to the file. Write ${remedy} in its place.`,
        fix: { title: "Escape the path", changes: [{ span: { start, end }, text: escaped }] },
      };
    }
  },

  cases: {
    "flags a raw space": add('«"city=New York/a.parquet"»'),
    "flags a stray percent sign": add('«"rate=5%/a.parquet"»'),
    "warns in a remove": remove('«warning:"a b%2"»'),
    "warns in a cdc action": `{"cdc": {"path": «warning:"a b"»}}`,
    "accepts escapes": add('"city=New%20York/rate=5%25/a+b.parquet"'),
    "accepts any commitInfo": `{"commitInfo": {"path": "a b"}}`,
  },
};
