// The races and faults of maintenance. Clean-up deletes files, so its trials cannot share those of the other changes.
import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { localStorage } from "../../format/storage/local/local";
import { KINDS } from "../support/kinds";
import { tableAt, work } from "../support/tables";
import { FAULTS, failed, faultyStorage } from "./support/faulty-storage";
import { refView } from "./support/model";
import {
  NO_RETENTION,
  ROUNDS,
  ageWithOrphan,
  filledRig,
  isCommitFile,
  readView,
  row,
  saveFolder,
} from "./support/rig";
import * as steps from "./support/steps";

const { where } = steps;

/** Some files are only in its history, one has deletes, and one is an orphan. */
async function wornRig(kind) {
  const rig = await filledRig(kind, kind.format === "delta" ? [NO_RETENTION] : []);
  await rig.take(steps.overwriteStatic("b", [row(10, "b", 1)]));
  ageWithOrphan(rig.table);
  return { rig, start: saveFolder(rig.table) };
}

/** Lint names a file that any retained snapshot lacks. */
async function expectWhole(location, label) {
  const { findings } = await tableAt(location).service.lint(location, "files", work);
  const faults = findings.filter(
    ({ severity, rule }) => severity !== "info" && !/retention|pointer|hint/.test(rule),
  );
  expect(faults, label).toEqual([]);
}

function cleanUpsFor({ format }) {
  if (format === "delta") return { vacuum: steps.expire(), checkpoint: steps.checkpoint() };
  return { expire: steps.expire(), "remove orphans": steps.removeOrphans() };
}

function jobsFor(kind) {
  return {
    ...cleanUpsFor(kind),
    cluster: steps.cluster(),
    ...(/merge/.test(kind.name) && { "rewrite deletes": steps.rewriteDeletes() }),
    ...(kind.format === "iceberg" && { "rewrite manifests": steps.rewriteManifests() }),
  };
}

function rivalsFor({ format }) {
  return {
    insert: steps.insert([row(20, "a", 95)]),
    delete: steps.remove(where.idIn(1, 7)),
    compact: steps.compact(),
    "go back": steps.goBack(1),
    ...(format === "iceberg" && { "tag an old snapshot": steps.setRef("tag", "old", 1) }),
  };
}

const kindsOf = (round) =>
  ["iceberg", "delta"].map((format) => {
    const kinds = KINDS.filter((kind) => kind.format === format);
    return { round, kind: kinds.at((round + (format === "iceberg" ? 2 : 1)) % kinds.length) };
  });

describe.each(ROUNDS.flatMap(kindsOf))("round $round, $kind.name", ({ kind }) => {
  let prepared;
  const prepare = () => (prepared ??= wornRig(kind));

  /** The rival commits at the last moment: just before the late one's commit, or before it starts if it makes none. */
  async function race(late, first, label) {
    const { rig, start } = await prepare();
    const { location } = rig.table;
    start.restore();
    let rival;
    const runRival = () => (rival ??= tableAt(location).run(rig.sqlOf(first)));
    const create = async (file, bytes) => {
      if (isCommitFile(file)) await runRival();
      return localStorage.create(file, bytes);
    };
    const sql = rig.sqlOf(late);
    await using plan = await tableAt(location, { ...localStorage, create }).plan(sql);
    // Nothing can guard a write that is under way from a VACUUM that retains nothing, which is why lint warns of one.
    if (/checkpoint|orphan/.test(sql) || `${sql} ${rig.sqlOf(first)}`.includes("VACUUM")) await runRival();
    const outcome = await plan.apply(work).catch(failed);
    expect((await rival).kind, label).toBe("committed");

    const { model } = rig;
    const serial =
      outcome.kind === "committed"
        ? [late.effect(first.effect(model)), first.effect(late.effect(model))]
        : [first.effect(model)];
    expect(
      serial.map((each) => refView(each)),
      label,
    ).toContainEqual(await readView(tableAt(location)));
    await expectWhole(location, label);
    return outcome.kind;
  }

  test.each(Object.keys(jobsFor(kind)))("%s races each change, in both orders", async (name) => {
    const job = jobsFor(kind)[name];
    for (const [other, rival] of Object.entries(rivalsFor(kind))) {
      const outcomes = [
        await race(job, rival, `${name} after ${other}`),
        await race(rival, job, `${other} after ${name}`),
      ];
      expect(outcomes, `${name} and ${other}`).not.toContain("unknown");
      if (other === "insert") expect(outcomes, name).toEqual(["committed", "committed"]);
    }
  });

  test.each(Object.keys(cleanUpsFor(kind)))("a fault at each storage call of %s", async (name) => {
    const { rig, start } = await prepare();
    const { location } = rig.table;
    const sql = rig.sqlOf(cleanUpsFor(kind)[name]);
    start.restore();
    const before = rig.table.files();
    await tableAt(location).run(sql);
    const needed = before.filter((file) => existsSync(path.join(location, file)));
    expect(rig.table.files()).not.toEqual(before);

    const { storage, arm } = faultyStorage();
    const [outcomes, checked] = [new Set(), new Set()];
    for (const [faultName, fault] of Object.entries(FAULTS)) {
      for (let number = 0; ; number++) {
        start.restore();
        const state = arm(fault, number);
        const run = async () => {
          await using plan = await tableAt(location, storage).plan(sql);
          return await plan.apply(work);
        };
        const outcome = await run().catch(failed);
        arm(undefined);
        if (state.struck === undefined) break;
        await state.pending?.();
        outcomes.add(outcome.kind);

        const label = `${outcome.kind} after a ${faultName} at ${state.struck}`;
        const files = rig.table.files();
        expect(files, label).toEqual(
          expect.arrayContaining(
            outcome.kind === "committed"
              ? needed
              : [...needed, ...(fault === FAULTS.failure || outcome.kind === "unknown" ? before : [])],
          ),
        );
        if (checked.has(String(files))) continue;
        checked.add(String(files));
        expect(await readView(tableAt(location)), label).toEqual(refView(rig.model));
        await expectWhole(location, label);
      }
    }
    expect(outcomes).toContain("failed");
  });
});
