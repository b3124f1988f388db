// Each operation twice over: `sql` for the product, and `effect` for the model.
//
// `sql` takes the model and the product's id of each version. `effect` returns the model itself when nothing is to be
// committed, and undefined when the operation cannot be made on that model.
import { PARTITIONINGS, commit, define, headOf, lineOf, namesOf, pointRef, rowsOf } from "./model";

const literal = (value) =>
  value === null ? "NULL" : typeof value === "string" ? `'${value}'` : String(value);
const target = (branch) => (branch === "main" ? "t" : `t.branch_${branch}`);
const valuesSql = (rows, columns) =>
  `VALUES ${rows.map((row) => `(${columns.map(({ key }) => literal(row[key] ?? null)).join(", ")})`).join(", ")}`;
const plus = (amount, more) => (amount === null || more === null ? null : amount + more);

/** Conditions are true or not: a row for which SQL gives null does not match. */
export const where = {
  partIs: (part) => ({
    sql: (names) => `${names.part} ${part === null ? "IS NULL" : `= '${part}'`}`,
    test: (row) => row.part === part,
  }),
  idIn: (...ids) => ({
    sql: (names) => `${names.id} IN (${ids.join(", ")})`,
    test: (row) => ids.includes(row.id),
  }),
  amountOver: (least) => ({
    sql: (names) => `NOT (${names.amount} <= ${least})`,
    test: (row) => row.amount !== null && row.amount > least,
  }),
  both: (left, right) => ({
    sql: (names) => `${left.sql(names)} AND ${right.sql(names)}`,
    test: (row) => left.test(row) && right.test(row),
  }),
};

/** `change` gives a branch's new rows from its old ones. */
function rowStep(branch, sql, change) {
  return {
    sql: (model) => sql(target(branch), namesOf(model), model.columns),
    effect(model) {
      if (branch !== "main" && model.refs[branch] === undefined) return undefined;
      const before = rowsOf(model, branch);
      const after = change(before, model);
      const kept = after.filter((row) => before.includes(row));
      if (kept.length < before.length) return commit(model, after, branch);
      const added = after.filter((row) => !before.includes(row));
      return added.length === 0 ? model : commit(model, after, branch, added);
    },
  };
}

export const insert = (rows, branch = "main") =>
  rowStep(
    branch,
    (table, _, columns) => `INSERT INTO ${table} ${valuesSql(rows, columns)}`,
    (old) => [...old, ...rows],
  );

/** Inserts one row whose amount is the number of rows in the table. */
export const insertCount = (row) =>
  rowStep(
    "main",
    (_, { serial, id, part, amount }) =>
      `INSERT INTO t (${serial}, ${id}, ${part}, ${amount}) SELECT ${row.serial}, ${row.id}, ${literal(row.part)}, count(*) FROM t`,
    (old) => [...old, { ...row, amount: old.length }],
  );

export const remove = (condition, branch = "main") =>
  rowStep(
    branch,
    (table, names) => `DELETE FROM ${table} WHERE ${condition.sql(names)}`,
    (old) => old.filter((row) => !condition.test(row)),
  );

/** Adds `more` to the amount, and moves the row to `part` if that is given. */
export const update = (condition, { more, ...moved }, branch = "main") =>
  rowStep(
    branch,
    (table, names) =>
      `UPDATE ${table} SET ${names.amount} = ${names.amount} + ${more}` +
      `${"part" in moved ? `, ${names.part} = ${literal(moved.part)}` : ""} WHERE ${condition.sql(names)}`,
    (old) =>
      old.map((row) => (condition.test(row) ? { ...row, ...moved, amount: plus(row.amount, more) } : row)),
  );

/** By id: a source row with no amount deletes, any other adds its amount, and one with no match is inserted. */
export const merge = (source, { deleteUnmatched, branch = "main" } = {}) =>
  rowStep(
    branch,
    (table, names, columns) =>
      `MERGE INTO ${table} AS o USING (${valuesSql(source, columns)}) AS s(${columns.map(({ name }) => name).join(", ")})
       ON o.${names.id} = s.${names.id} WHEN MATCHED AND s.${names.amount} IS NULL THEN DELETE
       WHEN MATCHED THEN UPDATE SET ${names.amount} = o.${names.amount} + s.${names.amount} WHEN NOT MATCHED THEN INSERT *
       ${deleteUnmatched ? `WHEN NOT MATCHED BY SOURCE AND ${deleteUnmatched.sql(names)} THEN DELETE` : ""}`,
    (old) => [
      ...old.flatMap((row) => {
        const match = source.find(({ id }) => id === row.id);
        if (match === undefined) return deleteUnmatched?.test(row) ? [] : [row];
        return match.amount === null ? [] : [{ ...row, amount: plus(row.amount, match.amount) }];
      }),
      ...source.filter(({ id }) => !old.some((row) => row.id === id)),
    ],
  );

function replacing(rows, branch, head, isReplaced) {
  return rowStep(
    branch,
    (table, names, columns) => `${head(table, names)} ${valuesSql(rows, columns)}`,
    (old, model) => [...old.filter((row) => !isReplaced(row, model)), ...rows],
  );
}

export const upsert = (rows, branch = "main") =>
  replacing(
    rows,
    branch,
    (table) => `UPSERT INTO ${table}`,
    (row) => rows.some(({ id }) => id === row.id),
  );

export const overwriteAll = (rows, branch = "main") =>
  replacing(
    rows,
    branch,
    (table) => `INSERT OVERWRITE ${table}`,
    () => true,
  );

export const replaceWhere = (condition, rows, branch = "main") =>
  replacing(
    rows,
    branch,
    (table, names) => `INSERT INTO ${table} REPLACE WHERE ${condition.sql(names)}`,
    condition.test,
  );

export const overwriteDynamic = (rows, branch = "main") =>
  replacing(
    rows,
    branch,
    (table, names) => `INSERT OVERWRITE ${table} PARTITION (${names.part})`,
    (row, { partitioning }) => {
      const keyOf = (each) => JSON.stringify(PARTITIONINGS[partitioning].keyOf?.(each));
      return rows.some((added) => keyOf(added) === keyOf(row));
    },
  );

/** The rows must all be in `part`. */
export const overwriteStatic = (part, rows, branch = "main") =>
  rowStep(
    branch,
    (table, names, columns) =>
      `INSERT OVERWRITE ${table} PARTITION (${names.part} = ${literal(part)}) ${valuesSql(
        rows,
        columns.filter(({ key }) => key !== "part"),
      )}`,
    (old) => [...old.filter((row) => row.part !== part), ...rows],
  );

/** The model knows no files, so the product says whether there was anything to do. */
const rewriting = (iceberg, delta) => ({
  sql: (model) => (model.format === "delta" ? delta : iceberg)(namesOf(model)),
  effect: (model) => commit(model, rowsOf(model)),
  mayDoNothing: true,
});

const ALL = "options => map('rewrite-all', 'true')";

export const compact = () =>
  rewriting(
    () => `CALL system.rewrite_data_files('t', ${ALL})`,
    () => "OPTIMIZE t",
  );

export const cluster = (isZOrder = true) =>
  rewriting(
    ({ id, amount }) =>
      `CALL system.rewrite_data_files('t', 'sort', '${isZOrder ? `zorder(${id}, ${amount})` : `${amount} DESC`}', ${ALL})`,
    ({ id, amount }) => `OPTIMIZE t ZORDER BY (${id}, ${amount})`,
  );

export const rewriteDeletes = () =>
  rewriting(
    () => `CALL system.rewrite_position_delete_files('t', ${ALL})`,
    () => "REORG TABLE t APPLY (PURGE)",
  );

export const rewriteManifests = () => rewriting(() => "CALL system.rewrite_manifests('t')");

export const checkpoint = () => ({
  sql: () => "CALL system.checkpoint('t')",
  effect: (model) => ({ ...model }),
  mayDoNothing: true,
});

/** Delta can keep only its newest version, as time is all that it goes by. It needs a retention of zero. */
export const expire = (keep = 1) => ({
  sql: ({ format }) =>
    format === "delta"
      ? "VACUUM t RETAIN 0 HOURS"
      : `CALL system.expire_snapshots('t', TIMESTAMP '${new Date(Date.now() + 1).toISOString()}', ${keep})`,
  effect(model) {
    const kept = Object.values(model.refs).flatMap(({ type, at }) =>
      lineOf(model, at).slice(0, type === "tag" || model.format === "delta" ? 1 : keep),
    );
    return { ...model, lost: [...model.versions.keys()].filter((at) => !kept.includes(at)) };
  },
  mayDoNothing: true,
  deletes: true,
});

export const removeOrphans = (quarantine = false) => ({
  sql: () => `CALL system.remove_orphan_files('t', quarantine => ${quarantine})`,
  effect: (model) => ({ ...model }),
  /** Every file is made old, so that only being in use can save it. */
  agesFiles: true,
});

const alter = (clause, changes) => ({
  sql: (model) => `ALTER TABLE t ${clause(namesOf(model))}`,
  effect: (model) => define(model, changes(model)),
});

const changeColumn = (key, changes) => (model) => ({
  columns: model.columns.map((column) => (column.key === key ? { ...column, ...changes } : column)),
});

export const addColumn = (column) =>
  alter(
    () => `ADD COLUMN ${column.name} INT${column.initial === undefined ? "" : ` DEFAULT ${column.initial}`}`,
    ({ columns }) => ({ columns: [...columns, column] }),
  );

export const dropColumn = (key) =>
  alter(
    (names) => `DROP COLUMN ${names[key]}`,
    ({ columns }) => ({ columns: columns.filter((column) => column.key !== key) }),
  );

export const renameColumn = (key, name) =>
  alter((names) => `RENAME COLUMN ${names[key]} TO ${name}`, changeColumn(key, { name }));

export const widenColumn = (key) =>
  alter((names) => `ALTER COLUMN ${names[key]} TYPE BIGINT`, changeColumn(key, { isWide: true }));

const setProperties = (pairs, changes = {}) =>
  alter(
    () => `SET TBLPROPERTIES (${pairs.map(([key, value]) => `'${key}' = '${value}'`).join(", ")})`,
    () => changes,
  );

export const upgrade = (formatVersion) =>
  setProperties([["format-version", formatVersion]], { formatVersion });

export const capAmount = (most) =>
  alter(
    (names) => `ADD CONSTRAINT cap CHECK (coalesce(${names.amount}, 0) <= ${most})`,
    () => ({ cap: most }),
  );

export const partitionBy = (partitioning) => ({
  sql(model) {
    const terms = PARTITIONINGS[partitioning].terms(namesOf(model)).join(", ");
    if (model.format === "iceberg") return `ALTER TABLE t SET PARTITION SPEC (${terms})`;
    return `REPLACE TABLE t ${terms && `PARTITIONED BY (${terms})`} AS SELECT * FROM t`;
  },
  effect: (model) => define(model, { partitioning, hasHadOtherSpec: model.format === "iceberg" }),
});

/** With no `at`, the ref is put at the current version. */
export const setRef = (type, name, at = undefined) => ({
  sql: (_, ids) =>
    `ALTER TABLE t CREATE OR REPLACE ${type} ${name}${at === undefined ? "" : ` AS OF VERSION ${ids[at]}`}`,
  effect: (model) => pointRef(model, name, at ?? model.refs.main.at, type),
  mayDoNothing: true,
});

export const dropRef = (name) => ({
  sql: ({ refs }) => `ALTER TABLE t DROP ${refs[name].type} ${name}`,
  effect: (model) => ({
    ...model,
    refs: Object.fromEntries(Object.entries(model.refs).filter(([other]) => other !== name)),
  }),
});

export const fastForward = (branch) => ({
  sql: () => `CALL system.fast_forward('t', 'main', '${branch}')`,
  effect(model) {
    const [from, to] = [model.refs.main.at, model.refs[branch]?.at];
    if (!lineOf(model, to).includes(from)) return undefined;
    return from === to ? model : pointRef(model, "main", to);
  },
});

export const cherryPick = (at) => ({
  sql: (_, ids) => `CALL system.cherrypick_snapshot('t', ${ids[at]})`,
  effect(model) {
    const { parent, appended } = model.versions[at];
    if (lineOf(model, model.refs.main.at).includes(at)) return undefined;
    if (parent === model.refs.main.at) return pointRef(model, "main", at);
    return appended && commit(model, [...rowsOf(model), ...appended]);
  },
});

/** Iceberg goes back to a snapshot's rows alone. Delta makes a new version, with the old definition too. */
export const goBack = (at) => ({
  sql(model, ids) {
    if (model.format === "delta") return `RESTORE TABLE t TO VERSION AS OF ${ids[at]}`;
    const isAncestor = lineOf(model, model.refs.main.at).includes(at);
    return `CALL system.${isAncestor ? "rollback_to_snapshot" : "set_current_snapshot"}('t', ${ids[at]})`;
  },
  effect(model) {
    const { rows, columns, partitioning } = model.versions[at];
    if (model.format === "delta") return commit({ ...model, columns, partitioning, cap: undefined }, rows);
    return headOf(model) === model.versions[at] ? model : pointRef(model, "main", at);
  },
  mayDoNothing: true,
});
