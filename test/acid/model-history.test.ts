// After a seeded run of every operation, each version that a table retains equals the model's.
import { describe, expect, test } from "vitest";
import { diff } from "../support/changes";
import { faultsOf } from "../support/faults";
import { KINDS } from "../support/kinds";
import { changeTexts, changesBetween, isReadableIn } from "./support/changes";
import { OTHER_GENERATORS, ROW_GENERATORS, drawing } from "./support/generators";
import { refView, retainedOf, versionView } from "./support/model";
import { NO_RETENTION, ROUNDS, newRig, randomFrom, readView } from "./support/rig";
import * as steps from "./support/steps";

const PAIRS_COMPARED = 8;

const MAPPED = [
  ["delta.columnMapping.mode", "name"],
  ["delta.enableTypeWidening", true],
  ["delta.enableChangeDataFeed", true],
];

/** Takes a step of each kind in a random order. One that cannot be taken yet waits until it can. Returns those taken. */
async function runAtRandom(rig, random) {
  const draw = drawing(random);
  const { newRows } = draw(rig.model);
  await rig.take(steps.insert([...newRows(), ...newRows(), ...newRows()]));
  if (rig.model.format === "iceberg") await rig.take(steps.setRef("branch", "dev"));

  const generators = [ROW_GENERATORS, ROW_GENERATORS, OTHER_GENERATORS].flatMap(Object.entries);
  const [waiting, taken] = [random.shuffled(generators), []];
  for (let index = 0; index < waiting.length; index++) {
    const [name, generate] = waiting[index];
    const drawn = generate(draw(rig.model));
    if (!drawn) continue;
    waiting.splice(index, 1);
    index = -1;
    if (drawn.deletes) await checkHistory(rig, random);
    if (drawn.clashing !== undefined) {
      await expect(rig.take(drawn)).rejects.toThrow(
        new RegExp(`^The later \\w+ ${rig.ids[drawn.clashing]} `),
      );
      taken.push("refused revert");
      continue;
    }
    try {
      for (const step of [drawn].flat()) await rig.take(step);
      taken.push(name);
    } catch (error) {
      if (!drawn.refusal?.test(error.message)) throw error;
    }
  }
  return taken;
}

/** A row keeps its id for life, no other row ever has it, and its age is that of its last change. */
async function checkLineage({ table, model, ids }) {
  const sequences = new Map(
    (await table.metadata()).snapshots.map((each) => [
      String(each["snapshot-id"]),
      String(each["sequence-number"]),
    ]),
  );
  const [lineages, owners] = [[], new Map()];
  for (const [at, { rows, parent, formatVersion }] of model.versions.entries()) {
    if (formatVersion < 3 || model.lost.includes(at)) continue;
    const found = await table.rows(
      `SELECT serial, _row_id, _last_updated_sequence_number FROM t VERSION AS OF ${ids[at]}`,
    );
    lineages[at] = new Map(found.map(([serial, id, age]) => [Number(serial), { id, age }]));
    for (const row of rows) {
      const [now, before] = [lineages[at].get(row.serial), lineages[parent]?.get(row.serial)];
      const label = `row ${row.serial} of version ${at}`;
      expect(now.id, label).not.toBeNull();
      expect(owners.get(now.id) ?? row.serial, label).toBe(row.serial);
      owners.set(now.id, row.serial);
      const isUntouched = model.versions[parent]?.rows.includes(row);
      if (before !== undefined) expect(now.id, label).toBe(before.id);
      if (before !== undefined || !isUntouched)
        expect(now.age, label).toBe(isUntouched ? before.age : sequences.get(ids[at]));
    }
  }
}

/** Pairs of versions at random: in either order, on any branch, and across any change of the definition. */
async function checkDiffs({ table, model, ids }, random) {
  for (let count = 0; count < PAIRS_COMPARED; count++) {
    const ends = [random.pick(retainedOf(model)), random.pick(retainedOf(model))];
    const { columns } = model.versions[Math.max(...ends)];
    if (!isReadableIn(model, Math.min(...ends), columns)) continue;
    const found = await diff(
      table,
      ends.map((at) => ids[at]),
      { key: ["serial"] },
    );
    const texts = found.rows.map(({ change, cells, before = [] }) =>
      (change === "deleted" ? [cells, []] : [before, cells])
        .map((row) => row.map(String).join(" "))
        .join(" > "),
    );
    const changes = changesBetween(...ends.map((at) => model.versions[at]), columns);
    expect(texts.sort(), `from ${ends.join(" to ")}`).toEqual(changeTexts(changes, columns));
    expect(found.inserted + found.updated + found.deleted).toBe(changes.length);
  }
}

async function checkHistory(rig, random) {
  const { table, model, ids } = rig;
  await checkDiffs(rig, random);
  expect(await readView(table)).toEqual(refView(model));
  for (const at of retainedOf(model))
    expect(await readView(table, `t VERSION AS OF ${ids[at]}`), `version ${at}`).toEqual(
      versionView(model.versions[at]),
    );
  expect(await faultsOf(table)).toEqual(model.format === "delta" ? ["delta-retention-unsafe"] : []);
  if (model.format === "delta") {
    expect(table.files()).toContainEqual(expect.stringContaining(".checkpoint."));
    return;
  }
  expect((await table.snapshotIds()).toSorted()).toEqual(
    retainedOf(model)
      .map((at) => ids[at])
      .sort(),
  );
  expect(await table.column("SELECT name FROM t.refs ORDER BY name")).toEqual(Object.keys(model.refs).sort());
  for (const ref of Object.keys(model.refs))
    expect(await readView(table, `t VERSION AS OF '${ref}'`), ref).toEqual(refView(model, ref));
  await checkLineage(rig);
}

describe.each(ROUNDS)("round %i", (round) => {
  const taken = [];
  const kinds = KINDS.map((kind, index) => ({ ...kind, index }));
  test.each(kinds)("$name", async (kind) => {
    const deltaProperties = [
      ["delta.checkpointInterval", 4],
      NO_RETENTION,
      ...((round + kind.index) % 2 === 0 ? MAPPED : []),
    ];
    const rig = await newRig(kind, kind.format === "delta" ? deltaProperties : []);
    try {
      const random = randomFrom(`${kind.name} ${round}`);
      taken.push(...(await runAtRandom(rig, random)));
      await checkHistory(rig, random);
    } catch (error) {
      error.message += `\nAfter:\n${rig.script.join(";\n")}`;
      throw error;
    }
  });

  test("the runs above took every kind of step", () => {
    expect(new Set(taken)).toEqual(
      new Set([...Object.keys({ ...ROW_GENERATORS, ...OTHER_GENERATORS }), "refused revert"]),
    );
  });
});
