import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { ENGINES } from "../../format/features/engines/claims";
import { requiredSetting } from "./support/python";

test("delta-rs takes and refuses the protocol features that it is claimed to", () => {
  const { claims } = ENGINES.find(({ name }) => name === "delta-rs");
  const claimed = Object.fromEntries(
    claims.flatMap(({ features, read, write }) => features.map((id) => [id, { read, write }])),
  );
  const script = path.join(import.meta.dirname, "support/delta_features.py");
  const found = execFileSync(
    requiredSetting("LAKESCOPE_PYTHON", "a Python that has deltalake"),
    [script, JSON.stringify(claimed)],
    { encoding: "utf8" },
  );
  expect(JSON.parse(found)).toEqual(claimed);
});
