// Two changes are planned on one version, and one commits first. The other gives a serial result, or a clean conflict.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { runQuery } from "../../format/engine/query/query";
import { localStorage } from "../../format/storage/local/local";
import { logPath } from "../support/delta";
import { faultsOf } from "../support/faults";
import { KINDS } from "../support/kinds";
import { signal, tableAt, work } from "../support/tables";
import { commit, isSound, refView, rowsOf, viewOf } from "./support/model";
import { ROUNDS, filledRig, formatVersionOf, isCommitFile, readView, row, saveFolder } from "./support/rig";
import * as steps from "./support/steps";

const { where } = steps;

/** Nearly all meet in partition `a`. `side` is 0 or 1, so that an operation can race another of its own kind. */
function operationsFor({ format, name }, side) {
  const formatVersion = formatVersionOf(name);
  const serial = (n) => 100 * (side + 1) + n;
  const all = {
    insert: steps.insert([row(20, "a", 95, serial(0))]),
    "insert from the table": steps.insertCount(row(21, "c", null, serial(1))),
    delete: steps.remove(where.both(where.partIs("a"), where.amountOver(15 + 50 * side))),
    update: steps.update(where.idIn(1, 7), { more: 10 + side }),
    "update in b": steps.update(where.both(where.partIs("b"), where.idIn(4 + side)), { more: 1 }),
    merge: steps.merge([row(2, "a", 1, serial(2)), row(20, "a", 2, serial(3))]),
    // It touches no file, so only the check for new rows keeps two of these from doubling a key.
    "merge of a new key": steps.merge([row(20, "a", 2, serial(7))]),
    "dynamic overwrite": steps.overwriteDynamic([row(22, "a", 22, serial(4))]),
    compact: steps.compact(),
    "go back": steps.goBack(format === "delta" ? 1 + side : side),
    "add column": steps.addColumn({ key: `x${side}`, name: `x${side}` }),
    partitioning: steps.partitionBy("none"),
  };
  if (format === "delta") return { ...all, constraint: steps.capAmount(85 + side) };
  return {
    ...all,
    ...(formatVersion > 1 && {
      upsert: steps.upsert([row(1, "b", 3, serial(5)), row(20, "a", 4, serial(6))]),
    }),
    ...(formatVersion < 3 && { upgrade: steps.upgrade(formatVersion + 1) }),
    "update on a branch": steps.update(where.idIn(1, 9), { more: 5 + side }, "dev"),
    "fast-forward": steps.fastForward("dev"),
    "cherry-pick": steps.cherryPick(3),
  };
}

const MAIN_CHANGES = [
  "insert",
  "delete",
  "update",
  "update in b",
  "merge",
  "dynamic overwrite",
  "compact",
  "upsert",
];

/** Both of these must commit, whichever comes first. */
const INDEPENDENT = [
  ...["insert", "update in b", "compact", "upsert", "cherry-pick"].map((other) => ["insert", other]),
  ...["delete", "dynamic overwrite", "cherry-pick"].map((other) => ["update in b", other]),
  ...MAIN_CHANGES.map((other) => ["update on a branch", other]),
  ["compact", "upsert"],
  ["upsert", "upsert"],
].map((pair) => pair.toSorted().join());

function mustCommit(late, first) {
  // What only adds rows, or replaces them by key, has read nothing that another change of rows could spoil.
  const isBlind = ["insert", "upsert"].includes(late) && MAIN_CHANGES.includes(first);
  return isBlind || INDEPENDENT.includes([late, first].sort().join());
}

async function weakRig(kind) {
  const levels = ["delete", "update", "merge"].map((change) => [
    `write.${change}.isolation-level`,
    "snapshot",
  ]);
  if (kind.format === "iceberg") return filledRig(kind, levels);
  // Only Databricks sets this level, so it is written into the log.
  const rig = await filledRig(kind, [["delta.isolationLevel", "Serializable"]]);
  const first = logPath(rig.table, 0);
  writeFileSync(first, readFileSync(first, "utf8").replaceAll('"Serializable"', '"WriteSerializable"'));
  return rig;
}

/** Under snapshot isolation both may work from the version that they read, unless they change the same row. */
function sideBySide(model, late, first) {
  const [read, ours, theirs] = [model, late.effect(model), first.effect(model)].map((each) => rowsOf(each));
  const gone = read.filter((each) => !ours.includes(each));
  if (!gone.every((each) => theirs.includes(each))) return undefined;
  const rows = [
    ...theirs.filter((each) => !gone.includes(each)),
    ...ours.filter((each) => !read.includes(each)),
  ];
  return commit(first.effect(model), rows);
}

function inOrder(model, ...order) {
  const take = (before, step) => (before && isSound(before) ? step.effect(before) : undefined);
  return take(order.reduce(take, model), { effect: (last) => last });
}

/** A table, and each operation's commit on it, made once and then laid into the folder whenever it is to win a race. */
async function newArena(kind, isWeak) {
  const rig = await (isWeak ? weakRig : filledRig)(kind);
  const start = saveFolder(rig.table);
  const [lates, firsts] = [0, 1].map((side) => operationsFor(kind, side));
  const winners = new Map();
  async function winner(name) {
    if (!winners.has(name)) {
      start.restore();
      const table = tableAt(rig.table.location);
      const { kind: outcome } = await table.run(rig.sqlOf(firsts[name]));
      expect(outcome).toBe("committed");
      const { versionId } = await (await table.open()).stateAt(undefined, signal);
      const names =
        kind.format === "delta" ? [`Version ${versionId} `] : await icebergNames(table, rig.ids, versionId);
      winners.set(name, { ...saveFolder(table), files: table.files(), names });
    }
    return winners.get(name);
  }
  return { rig, start, lates, firsts, winner, isSnapshot: isWeak && kind.format === "iceberg" };
}

/** A commit goes by its snapshot. One with none goes by its metadata file, or by what it made current. */
async function icebergNames(table, knownIds, currentId) {
  const added = (await table.snapshotIds()).filter((id) => !knownIds.includes(id));
  if (added.length > 0) return added;
  return [
    path.basename(await table.metadataFile()),
    "now Iceberg v",
    ...(currentId === knownIds[2] ? [] : [currentId]),
  ];
}

const arenas = new Map();
async function arenaFor(kind, isWeak) {
  const key = `${kind.name} ${isWeak}`;
  if (!arenas.has(key)) arenas.set(key, await newArena(kind, isWeak));
  return arenas.get(key);
}

/** Plans the change that will come late. One plan serves every race, as the folder is put back before each. */
async function planIn(arena, lateName) {
  const { rig, start, lates, winner } = arena;
  let beforeCommit;
  start.restore();
  const plan = await tableAt(rig.table.location, {
    ...localStorage,
    create(location, bytes) {
      if (isCommitFile(location)) beforeCommit();
      return localStorage.create(location, bytes);
    },
  }).plan(rig.sqlOf(lates[lateName]));

  /** The rival commits before the plan is applied, or else between its last look at the table and its own commit. */
  async function race(firstName, isLastMoment) {
    const won = await winner(firstName);
    start.restore();
    let hasLanded = false;
    beforeCommit = () => {
      if (!hasLanded) won.land();
      hasLanded = true;
    };
    if (!isLastMoment) beforeCommit();
    const outcome = await plan.apply(work);
    expect(hasLanded).toBe(true);
    await judge(arena, lateName, firstName, outcome);
    return outcome.kind;
  }
  return { race, [Symbol.asyncDispose]: () => plan[Symbol.asyncDispose]() };
}

async function raceOnce(kind, isWeak, late, first) {
  await using runner = await planIn(await arenaFor(kind, isWeak), late);
  return await runner.race(first, true);
}

async function judge({ rig, lates, firsts, winner, isSnapshot }, lateName, firstName, outcome) {
  const [late, first, won] = [lates[lateName], firsts[firstName], await winner(firstName)];
  const [table, label] = [tableAt(rig.table.location), `${lateName} after ${firstName}`];
  if (outcome.kind !== "committed") {
    expect(mustCommit(lateName, firstName), `${label}: ${outcome.reason}`).toBe(false);
    expect(table.files(), label).toEqual(won.files);
    if (outcome.kind === "unchanged") expect(lateName, label).toBe(firstName);
    else
      expect(outcome, label).toEqual({ kind: "stale", reason: expect.stringMatching(won.names.join("|")) });
    return;
  }
  const { model } = rig;
  const mayOverlap = isSnapshot && /^(delete|update|merge)/.test(lateName);
  const allowed = [
    inOrder(model, first, late),
    inOrder(model, late, first),
    mayOverlap ? sideBySide(model, late, first) : undefined,
  ].filter(Boolean);
  const refs = [lateName, firstName].includes("update on a branch") ? ["main", "dev"] : ["main"];
  const found = [];
  for (const ref of refs) found.push(await readView(table, ref === "main" ? "t" : `t.branch_${ref}`));
  expect(
    allowed.map((each) => refs.map((ref) => refView(each, ref))),
    label,
  ).toContainEqual(found);
  const { findings } = await table.service.lint(table.location, "files", work);
  expect(
    findings.filter(({ severity }) => severity === "error"),
    label,
  ).toEqual([]);
}

const kindNamed = (name) => KINDS.find((kind) => kind.name === name);

const ROW_CHANGES = ["insert", "delete", "update", "merge", "merge of a new key", "compact"];

// Each round takes the next kind of table for every pair, and another for the weaker isolation.
const MATRICES = ROUNDS.flatMap((round) =>
  ["iceberg", "delta"].flatMap((format) => {
    const kinds = KINDS.filter((kind) => kind.format === format);
    const kindAt = (offset) => kinds.at((round + offset) % kinds.length);
    return [
      { round, kind: kindAt(format === "iceberg" ? 2 : 1), isolation: "serializable" },
      { round, kind: kindAt(4), isolation: "weaker" },
    ];
  }),
);

describe.each(MATRICES)("round $round, $kind.name, $isolation", ({ round, kind, isolation }) => {
  const isWeak = isolation === "weaker";
  const names = isWeak ? ROW_CHANGES : Object.keys(operationsFor(kind, 0));
  test.each(names)("%s races each operation", async (late) => {
    await using runner = await planIn(await arenaFor(kind, isWeak), late);
    for (const [index, first] of names.entries())
      await runner.race(first, (round + index + names.indexOf(late)) % 2 === 0);
  });
});

describe.each(KINDS)("$name", (kind) => {
  test("a compaction and a delete of the same file never both commit, so no row comes back", async () => {
    expect(await raceOnce(kind, true, "compact", "delete")).toBe("stale");
    expect(await raceOnce(kind, true, "delete", "compact")).toBe("stale");
  });

  test("under the weaker isolation, a delete may miss a new row", async () => {
    expect(await raceOnce(kind, true, "delete", "insert")).toBe("committed");
  });

  test("a reader keeps its snapshot", async () => {
    const { rig, start, firsts } = await arenaFor(kind, true);
    start.restore();
    const opened = await tableAt(rig.table.location).open();
    for (const name of ["compact", "delete", "add column"])
      await tableAt(rig.table.location).run(rig.sqlOf(firsts[name]));
    const { columns, rows } = await runQuery(opened, "SELECT * FROM t", signal);
    expect(
      viewOf(
        columns.map(({ name }) => name),
        rows,
      ),
    ).toEqual(refView(rig.model));
  });
});

test.each(["constraint", "partitioning"])(
  "a Delta %s takes in every append, at any isolation",
  async (late) => {
    expect(await raceOnce(kindNamed("Delta copy-on-write"), true, late, "insert")).toBe("stale");
  },
);

test.each(["copy-on-write", "merge-on-read"])(
  "in %s, rows keep the ids that a rival gave them after an upgrade",
  async (mode) => {
    const { table } = await filledRig(kindNamed(`Iceberg v2 ${mode}`));
    await table.run("ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')");
    await using plan = await table.plan("UPDATE t SET amount = 0 WHERE id = 4");
    await table.run("INSERT INTO t VALUES (20, 20, 'c', 1)");
    const rowIds = () => table.rows("SELECT id, _row_id FROM t ORDER BY id");
    const before = await rowIds();
    expect(await plan.apply(work)).toMatchObject({ reason: expect.stringContaining("row ids") });
    expect([await rowIds(), await faultsOf(table)]).toEqual([before, []]);
  },
);

test("a conflict that comes among several commits names them", async () => {
  const { table } = await filledRig(kindNamed("Iceberg v1"));
  await using plan = await table.plan("INSERT INTO t VALUES (20, 20, 'c', 1)");
  await table.run("ALTER TABLE t ADD COLUMN x INT; DELETE FROM t WHERE id = 8");
  const [file, id] = [path.basename(await table.metadataFile()), (await table.snapshotIds()).at(-1)];
  expect((await plan.apply(work)).reason).toMatch(new RegExp(`changed the schema.* up to ${file}.* ${id} `));
});
