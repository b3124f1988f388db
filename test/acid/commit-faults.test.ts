// Whatever fails during a write, the table is at the old version or the new, and the writer is told the truth.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, watch } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { CLI } from "../support/bundles";
import { faultsOf } from "../support/faults";
import { KINDS } from "../support/kinds";
import { tableAt, temporaryFolder, work } from "../support/tables";
import { FAULTS, failed, faultyStorage } from "./support/faulty-storage";
import { refView } from "./support/model";
import { ROUNDS, filledRig, isCommitFile, randomFrom, readView, row, saveFolder } from "./support/rig";
import * as steps from "./support/steps";

const { where } = steps;

/** The next commit of a filled Delta table is followed by a checkpoint. */
const propertiesOf = ({ format }) =>
  format === "delta"
    ? [
        ["delta.checkpointInterval", 2],
        ["delta.enableChangeDataFeed", true],
      ]
    : [];

const WRITES = {
  insert: steps.insert([row(20, "a", 1)]),
  delete: steps.remove(where.idIn(1, 8)),
  update: steps.update(where.idIn(1), { more: 1 }),
  merge: steps.merge([row(2, "a", 1, 21), row(20, "a", 2)]),
  overwrite: steps.overwriteDynamic([row(20, "a", 1)]),
  compact: steps.compact(),
  "go back": steps.goBack(1),
  "add column": steps.addColumn({ key: "x", name: "x" }),
  upsert: steps.upsert([row(1, "b", 3, 21)]),
  "cherry-pick": steps.cherryPick(3),
  cluster: steps.cluster(),
  "rewrite deletes": steps.rewriteDeletes(),
  "rewrite manifests": steps.rewriteManifests(),
};

const NEEDS = {
  upsert: /v[23]/,
  "cherry-pick": /Iceberg/,
  "rewrite deletes": /(v2|Delta) merge/,
  "rewrite manifests": /Iceberg/,
};
const canWrite = (kind, name) => NEEDS[name]?.test(kind.name) ?? true;

/** Folders that differ only in random names are in the same state. */
function shapeOf(table) {
  const hint = path.join(table.location, "metadata/version-hint.text");
  const names = table.files().map((file) => file.replaceAll(/[\da-f]{8}-[\da-f-]{27}/g, ""));
  return String([...names.sort(), existsSync(hint) && readFileSync(hint)]);
}

/** The table must take another write, and have been as one of the models. */
async function checkUsable(location, models, label) {
  const table = tableAt(location);
  const next = steps.insert([row(99, "a", 99)]);
  await table.run(next.sql(models[0]));
  expect(
    models.map((model) => refView(next.effect(model))),
    label,
  ).toContainEqual(await readView(table));
}

// Each write meets one kind of table a round, and every kind over seven rounds.
const CASES = ROUNDS.flatMap((round) =>
  Object.keys(WRITES).map((name, index) => {
    const kinds = KINDS.filter((kind) => canWrite(kind, name));
    return { round, name, kind: kinds[(round + 5 * index + 1) % kinds.length] };
  }),
);

test.each(CASES)(
  "round $round: a fault at each storage call of $name, in $kind.name",
  async ({ name, kind }) => {
    const rig = await filledRig(kind, propertiesOf(kind));
    const { table, model } = rig;
    const [start, files, sql] = [saveFolder(table), table.files(), rig.sqlOf(WRITES[name])];
    const { storage, arm } = faultyStorage();
    const [outcomes, checked] = [new Set(), new Set([`failed ${shapeOf(table)}`])];

    async function strikeEachCall(faultName, write) {
      for (let number = 0; ; number++) {
        const state = arm(FAULTS[faultName], number);
        const { kind: outcome } = await write(state).catch(failed);
        arm(undefined);
        if (state.struck === undefined) return start.restore();
        await state.pending?.();
        outcomes.add(outcome);

        const label = `${outcome} after a ${faultName} at ${state.struck}`;
        const added = table.files().filter((file) => !files.includes(file));
        expect(added.filter(isCommitFile), label).toHaveLength(outcome === "failed" ? 0 : 1);
        if (outcome === "failed" && !state.outage) expect(table.files(), label).toEqual(files);
        const shape = `${outcome} ${shapeOf(table)}`;
        if (!checked.has(shape))
          await checkUsable(
            table.location,
            [outcome === "failed" ? model : WRITES[name].effect(model)],
            label,
          );
        checked.add(shape);
        if (added.length > 0) start.restore();
      }
    }

    // A plan that got past a failure must still be right.
    await strikeEachCall("failure", async (state) => {
      await using plan = await tableAt(table.location, storage).plan(sql);
      return state.struck === undefined ? {} : await plan.apply(work);
    });
    // One plan serves every trial, as the folder is put back after each.
    await using plan = await tableAt(table.location, storage).plan(sql);
    for (const faultName of Object.keys(FAULTS)) await strikeEachCall(faultName, () => plan.apply(work));
    expect([...outcomes].sort()).toEqual(["committed", "failed", "unknown"]);
  },
);

/** `shell` runs first, in the process that then becomes the command line. */
function startCommandLine(location, script, shell = ":") {
  const command = [process.execPath, CLI, "sql", location, script, "--json"];
  const env = { ...process.env, TMPDIR: temporaryFolder() };
  const child = spawn("sh", ["-c", `${shell}; exec "$@"`, "sh", ...command], {
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return {
    child,
    ended: ended.then(([stdout, stderr, [status, signal]]) => ({ stdout, stderr, status, signal })),
  };
}

describe.skipIf(process.platform === "win32").each(ROUNDS)("round %i of the command line", (round) => {
  test.each(KINDS.filter((_, index) => (index + round) % 2 === 0))(
    "kill -9 leaves $name at the version last reported, or the next",
    async (kind) => {
      const { table, model } = await filledRig(kind, propertiesOf(kind));
      const script = Array.from({ length: 12 }, (_, index) => [
        steps.merge([row(1, "a", 1, 100 + index), row(200 + index, "b", 2)]),
        steps.compact(),
      ]).flat();
      const { child, ended } = startCommandLine(
        table.location,
        script.map((step) => step.sql(model)).join(";"),
      );

      // Nearly all of the time goes in planning, so the moment is counted in changes to the folder.
      let changesLeft = 1 + randomFrom(`kill ${kind.name} ${round}`).below(60);
      const watcher = watch(table.location, { recursive: true }, () => {
        if (--changesLeft === 0) child.kill("SIGKILL");
      });
      // The watcher may look for a temporary file that has already gone.
      watcher.on("error", () => undefined);
      const { stdout, stderr, signal } = await ended;
      watcher.close();
      expect([signal, stderr]).toEqual(["SIGKILL", ""]);

      const reported = stdout.split("\n").length - 1;
      const after = (count) => script.slice(0, count).reduce((before, step) => step.effect(before), model);
      await checkUsable(
        table.location,
        [after(reported), after(reported + 1)],
        `after ${reported} statements`,
      );
      expect(await faultsOf(table, ["error"])).toEqual([]);
    },
  );

  // A limit on the size of files makes real writes fail midway, as a full disk does.
  test.each(["iceberg", "delta"])("a disk that fills stops a write to %s cleanly", async (format) => {
    const kinds = KINDS.filter((kind) => kind.format === format);
    const kind = kinds.at(-1 - (round % kinds.length));
    const { table, model } = await filledRig(kind, propertiesOf(kind));
    const files = table.files();
    let blocks = 0;
    for (; ; blocks = 3 * blocks + 1) {
      const { ended } = startCommandLine(table.location, WRITES.merge.sql(model), `ulimit -f ${blocks}`);
      const { status, stderr } = await ended;
      if (status === 0) break;
      expect([status, stderr, table.files()]).toEqual([2, expect.stringMatching(/space/), files]);
    }
    expect(blocks).toBeGreaterThan(1);
    await checkUsable(table.location, [WRITES.merge.effect(model)]);
    expect(await faultsOf(table, ["error"])).toEqual([]);
  });
});
