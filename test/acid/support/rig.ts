// A real table beside its model.
import { createHash } from "node:crypto";
import { cpSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { newTable, temporaryFolder, work } from "../../support/tables";
import { CORE_COLUMNS, emptyModel, viewOf } from "./model";
import * as steps from "./steps";

/** Each further round has other seeds, and pairs the cases with other kinds of table. */
export const ROUNDS = Array.from(
  { length: Number(process.env.LAKESCOPE_ACID_ROUNDS ?? 1) },
  (_, round) => round,
);

export function randomFrom(seed) {
  let draws = 0;
  const below = (limit) => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  const pick = (items) => items[below(items.length)];
  const shuffled = (items) =>
    items
      .map((item) => [below(2 ** 30), item])
      .sort(([left], [right]) => left - right)
      .map(([, item]) => item);
  return { below, pick, shuffled };
}

export async function readView(table, from = "t") {
  const { columns, rows } = await table.query(`SELECT * FROM ${from}`);
  return viewOf(
    columns.map(({ name }) => name),
    rows,
  );
}

export const NO_RETENTION = ["delta.deletedFileRetentionDuration", "interval 0 hours"];

export function ageWithOrphan(table) {
  writeFileSync(path.join(table.location, "orphan.parquet"), "left by a job that failed");
  const longAgo = new Date(Date.now() - 30 * 86_400_000);
  for (const file of table.files()) utimesSync(path.join(table.location, file), longAgo, longAgo);
}

/** NaN for Delta, which is so neither below nor above any version. */
export const formatVersionOf = (kindName) => Number(/v(\d)/.exec(kindName)?.[1]);

/** `ids` has the product's id for each of the model's versions. */
export async function newRig(kind, properties = []) {
  const creation = kind.create(CORE_COLUMNS, "PARTITIONED BY (part)", properties);
  const isDelta = kind.format === "delta";
  const table = await newTable(isDelta ? creation : `${creation}; ALTER TABLE t SET IDENTIFIER FIELDS id`);
  const rig = {
    table,
    script: [creation],
    ids: isDelta ? ["0"] : [],
    model: emptyModel(kind.format, {
      formatVersion: formatVersionOf(kind.name),
      hasMapping: creation.includes("columnMapping"),
    }),
    sqlOf: (step) => step.sql(rig.model, rig.ids),

    async take(step) {
      const [sql, next] = [rig.sqlOf(step), step.effect(rig.model)];
      rig.script.push(sql);
      if (step.agesFiles) ageWithOrphan(table);
      const { kind: outcome } = await table.run(sql);
      if (outcome === "unchanged" && step.mayDoNothing) return;
      if ((outcome === "unchanged") !== (next === rig.model))
        throw new Error(`The last statement was ${outcome}.`);
      if (next.versions.length > rig.ids.length) {
        const name = next.versions.at(-1).branch;
        const at = name === "main" ? undefined : { kind: "ref", name };
        rig.ids.push((await (await table.open()).stateAt(at, work.signal)).versionId);
      }
      rig.model = next;
    },
  };
  return rig;
}

export const row = (id, part, amount, serial = id) => ({ serial, id, part, amount });

/** Three partitions, of which `a` has two files and a deleted row. In Iceberg, the branch `dev` is a commit ahead. */
export async function filledRig(kind, properties = []) {
  const rig = await newRig(kind, properties);
  await rig.take(
    steps.insert([row(1, "a", 10), row(2, "a", 20), row(3, "a", 30), row(4, "b", 40), row(5, "b", 50)]),
  );
  await rig.take(steps.insert([row(6, "a", 60), row(7, "a", 70), row(8, "c", 80)]));
  await rig.take(steps.remove(steps.where.idIn(3)));
  if (kind.format === "iceberg") {
    await rig.take(steps.setRef("branch", "dev"));
    await rig.take(steps.insert([row(9, "a", 90)], "dev"));
  }
  return rig;
}

/** Copies the table's folder aside. `land` adds what it held to the folder as it then is, and `restore` goes back to it. */
export function saveFolder({ location }) {
  const copy = path.join(temporaryFolder(), "saved");
  const options = { recursive: true, preserveTimestamps: true };
  cpSync(location, copy, options);
  const isHint = (file) => /version-hint|_last_checkpoint/.test(file);
  return {
    land() {
      cpSync(copy, location, { ...options, force: false });
      cpSync(copy, location, { ...options, filter: (file) => !path.extname(file) || isHint(file) });
    },
    restore() {
      rmSync(location, { recursive: true });
      cpSync(copy, location, options);
    },
  };
}

export const isCommitFile = (location) => /(\.metadata|\/\d{20})\.json$/.test(location);
