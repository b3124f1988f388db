// Reads and writes a Delta log by hand, to check our commits and to imitate other writers.
import { readFileSync, writeFileSync } from "node:fs";
import { logFile } from "../../format/delta/log/listing";

export const logPath = (table, version, suffix = "json") => logFile(table.location, version, suffix);

/** The bodies of a commit's actions, by kind. */
export function commitOf(table, version) {
  const bodies = {};
  for (const line of readFileSync(logPath(table, version), "utf8").trimEnd().split("\n")) {
    const [[kind, body]] = Object.entries(JSON.parse(line));
    (bodies[kind] ??= []).push(body);
  }
  return bodies;
}

export function writeCommit(table, version, ...actions) {
  writeFileSync(logPath(table, version), actions.map((action) => `${JSON.stringify(action)}\n`).join(""), {
    flag: "wx",
  });
}

/** The first `metaData` action, with `edit` applied to its columns. */
export function editedSchema(table, edit) {
  const [metaData] = commitOf(table, 0).metaData;
  const schema = JSON.parse(metaData.schemaString);
  edit(schema.fields);
  return { metaData: { ...metaData, schemaString: JSON.stringify(schema) } };
}

export const writerFeatures = (...names) => ({
  protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: names },
});
