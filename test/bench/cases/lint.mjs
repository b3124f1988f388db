import { writeFileSync } from "node:fs";
import path from "node:path";
import { generated, lakescope, node, run } from "../support/programs.mjs";

export const title = "Lint 50 MB of Iceberg metadata, with 70,000 snapshots";

export const targets = [{ of: "Lakescope", beside: "JSON.parse", atMost: 5 }];

function lintAnswer(stdout) {
  const [bloat, ...faults] = JSON.parse(stdout).findings;
  const snapshots = Number(/keeps ([\d,]+) snapshots/.exec(bloat.message)[1].replaceAll(",", ""));
  return { snapshots, rules: faults.map(({ rule }) => rule) };
}

export async function contenders() {
  const folder = await generated("iceberg-long-history", (into) => {
    run(node("iceberg/write-long-history.mjs", path.join(into, "v1.metadata.json"), "70000"));
    // An error would end the command with a status that the bench takes for a failure.
    const rules = { "field-type-invalid": "warning", "snapshot-sequence-invalid": "warning" };
    writeFileSync(path.join(into, "lakescope.json"), JSON.stringify({ rules }));
  });
  const file = path.join(folder, "v1.metadata.json");
  return [
    { name: "Lakescope", command: lakescope("lint", file, "--json"), answer: lintAnswer },
    { name: "JSON.parse", peer: true, command: node("iceberg/parse-metadata.mjs", file), answer: JSON.parse },
  ];
}
