import { createHash } from "node:crypto";
import path from "node:path";
import { tableOfFiles } from "../iceberg/many-files.mjs";
import { generated, node, python, run } from "../support/programs.mjs";

export const title = "Plan a filtered Iceberg scan: 100,000 files, 100 manifests, 20 columns of statistics";

export const targets = [
  { of: "Lakescope", beside: "PyIceberg", atMost: 1 / 8 },
  { of: "Lakescope", peakBytes: 300e6 },
  { of: "Lakescope", beside: "Iceberg Java" },
];

export const large = { peakBytes: 1.5e9 };

// Neither column is a partition. Each test keeps a tenth of the files of every manifest.
const ABOVE = ["long_12", "901000"];
const BELOW = ["int_20", "-901000"];
const CONDITION = `${ABOVE.join(" > ")} AND ${BELOW.join(" < ")}`;

function answer(stdout) {
  const files = stdout.trim().split("\n").sort();
  return { files: files.length, digest: createHash("sha256").update(files.join()).digest("hex") };
}

/** Compiled beforehand, against Iceberg's runtime for Spark and the Hadoop jars that come with PySpark. */
async function javaCommand(...args) {
  const [interpreter] = python("");
  const locate = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])";
  const folders = [
    process.env.LAKESCOPE_SPARK_JARS,
    path.join(run([interpreter, "-c", locate]).trim(), "jars"),
  ];
  const jars = folders.map((folder) => path.join(folder, "*")).join(path.delimiter);
  const source = path.join(import.meta.dirname, "..", "iceberg", "Plan.java");
  const classes = await generated("iceberg-java", (into) =>
    run(["javac", "-proc:none", "-cp", jars, "-d", into, source]),
  );
  return ["java", "-cp", [classes, jars].join(path.delimiter), "Plan", ...args];
}

export async function contenders(scale) {
  const table = await tableOfFiles(100_000 * scale);
  const metadataFile = path.join(table, "metadata", "v1.metadata.json");
  const all = [
    { name: "Lakescope", command: node("iceberg/plan.mjs", table, CONDITION), answer },
    { name: "PyIceberg", peer: true, command: python("iceberg/plan.py", metadataFile, CONDITION), answer },
  ];
  if (process.env.LAKESCOPE_SPARK_JARS === undefined) return all;
  const command = await javaCommand(table, ...ABOVE, ...BELOW);
  return [...all, { name: "Iceberg Java", peer: true, command, answer }];
}
