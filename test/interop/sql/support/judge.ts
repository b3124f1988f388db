// Compares Lakescope's answers with Spark's. A verdict is `agrees`, `refused` or `differs`, and only the last is a fault.
import { asTableError } from "../../../../format/base/errors";
import { openSession, prepareQuery, runQuery } from "../../../../format/engine";
import { queryNames, withExpression } from "../../../../format/engine/query/query";
import { rowsQuery } from "./rows";

const { signal } = new AbortController();

/** A statement that fails is slow, so only so many rows that fail are looked for in one expression. */
const MOST_FAILURES = 3;

const asText = (column, type) => (type === "binary" ? `hex(${column})` : `CAST(${column} AS STRING)`);

/** Java 17 prints a few doubles with one digit more than they need. */
function isSameCell(type, ours, theirs) {
  const round = type === "float" ? Math.fround : Number;
  return (
    ours === theirs ||
    (["float", "double"].includes(type) &&
      ours !== null &&
      theirs !== null &&
      Object.is(round(ours), round(theirs)))
  );
}

function failureOf(thrown) {
  const { code, message } = asTableError(thrown);
  return { error: message, isRefusal: code === "unsupported", isFault: code === "internal" };
}

/** The verdict where either side has failed. */
function verdictOnErrors(ours, theirs) {
  if (ours?.isFault) return { verdict: "differs", detail: ours.error };
  if (ours?.error !== undefined && theirs?.error !== undefined)
    return { verdict: "agrees", detail: theirs.error, isError: true };
  // Spark skips an operand beside a null one, and so misses its error.
  if (ours?.isRefusal || (ours?.error !== undefined && theirs === null))
    return { verdict: "refused", detail: ours.error };
  return {
    verdict: "differs",
    detail: `Spark: ${JSON.stringify(theirs?.error ?? theirs)}; Lakescope: ${JSON.stringify(ours?.error ?? ours)}`,
  };
}

async function ourAnswer(query, theirs, scope) {
  const columns = theirs.types?.map((_, at) => `c${at}`) ?? [];
  const items = columns.flatMap((column, at) => [`typeof(${column})`, asText(column, theirs.types[at])]);
  const text = theirs.error
    ? query
    : `SELECT ${items.join(", ")} FROM (${query}) AS judged(${columns.join(", ")})`;
  const { rows } = await runQuery(undefined, text, signal, undefined, scope);
  if (theirs.error) return { rows };
  return {
    types: rows[0]?.filter((_, at) => at % 2 === 0) ?? theirs.types,
    rows: rows.map((row) => row.filter((_, at) => at % 2 === 1)),
  };
}

/** Rows are compared in order only if the query ends with ORDER BY. */
export async function judgeQueries(spark, queries, zone = "UTC") {
  const answers = await spark.call("answer_queries", { queries, zone });
  const verdicts = [];
  for (const [at, query] of queries.entries()) {
    const theirs = answers[at];
    const ours = await ourAnswer(query, theirs, { dialect: "spark", timeZone: zone }).catch(failureOf);
    const ordered = ({ rows }) =>
      /ORDER BY[^()]*$/i.test(query)
        ? rows
        : rows.toSorted((one, other) => (JSON.stringify(one) < JSON.stringify(other) ? -1 : 1));
    const isSame =
      !ours.error &&
      !theirs.error &&
      ours.types.join() === theirs.types.join() &&
      ours.rows.length === theirs.rows.length &&
      ordered(ours).every((row, index) =>
        row.every((cell, column) => isSameCell(theirs.types[column], cell, ordered(theirs)[index][column])),
      );
    verdicts.push({ text: query, ...(isSame ? { verdict: "agrees" } : verdictOnErrors(ours, theirs)) });
  }
  return verdicts;
}

/** A session with the rows as its table `t`. */
async function openRows(table, zone) {
  const scope = { dialect: "spark", timeZone: zone };
  const session = await openSession(signal, scope);
  const { sql, translation } = await prepareQuery(session, undefined, table);
  await session.run(`CREATE TABLE t AS ${sql}; COMMIT`);
  const ids = (await session.rows("SELECT id FROM t")).flat();
  const tables = [{ alias: "t", columns: translation.outputs }];
  return {
    session,
    ids,
    /** With no dialect, the expression is read as part of a change. */
    async translate(text, dialect) {
      scope.dialect = dialect;
      session.isChange = dialect === undefined;
      return withExpression(
        session,
        queryNames(session),
        text,
        { tables, role: "value" },
        async ({ sql: own }) => `(${own})`,
      );
    },
    /** The value, or the failure, of each of these rows. Halving finds the rows that fail, up to a few. */
    async cells(value, ids) {
      const found = new Map();
      let failures = 0;
      async function find(some) {
        if (some.length === 0 || failures >= MOST_FAILURES) return;
        try {
          for (const [id, cell] of await session.rows(
            `SELECT id, ${value} FROM t WHERE id IN (${some.join()})`,
          ))
            found.set(id, cell);
        } catch (error) {
          if (some.length > 1) for (const half of [0, 1]) await find(some.filter((_, at) => at % 2 === half));
          else {
            found.set(some[0], failureOf(error));
            failures++;
          }
        }
      }
      await find(ids);
      return found;
    },
  };
}

/** The rows that Spark has a value for, then one for each of its first few distinct errors. */
function rowsToTry(cells) {
  const errors = new Map(cells.flatMap((cell, id) => (cell?.error ? [[cell.error, id]] : [])));
  return [
    cells.flatMap((cell, id) => (cell?.error ? [] : id)),
    ...[...errors.values()].slice(0, 2 * MOST_FAILURES).map((id) => [id]),
  ];
}

/** With no dialect, a change must give Spark's value or fail. `spark` is SQL that gave `ours`, which is that value. */
async function secondMeaning(rows, text, spark, ours, theirs) {
  const own = await rows.translate(text, undefined).catch(() => undefined);
  if (own === undefined) return undefined;
  const [valued, ...failing] = rowsToTry(theirs);
  const known = valued.filter((id) => ours.has(id) && !ours.get(id)?.error);
  let [odd] =
    [...(await rows.cells(`${own} IS NOT DISTINCT FROM ${spark}`, known))].find(
      ([, isAlike]) => isAlike === false,
    ) ?? [];
  for (const [id] of failing.slice(0, MOST_FAILURES))
    if (!(await rows.cells(own, [id])).get(id)?.error) odd ??= id;
  if (odd === undefined) return undefined;
  return {
    verdict: "differs",
    row: odd,
    detail: `With no dialect it runs, and is not Spark's ${JSON.stringify(theirs[odd])}`,
  };
}

async function judgeExpression(rows, text, theirs) {
  let type, sql;
  const ours = new Map();
  try {
    sql = await rows.translate(text, "spark");
    [[type]] = await rows.session.rows(`SELECT ${await rows.translate(`typeof(${text})`, "spark")}`);
    const value = await rows.translate(asText(`(${text})`, type), "spark");
    for (const ids of theirs.error ? [rows.ids] : rowsToTry(theirs.cells))
      for (const [id, cell] of await rows.cells(value, ids)) ours.set(id, cell);
  } catch (error) {
    const isEveryRow = theirs.cells?.every((cell) => cell?.error);
    return verdictOnErrors(
      failureOf(error),
      isEveryRow ? theirs.cells[0] : theirs.error ? theirs : theirs.type,
    );
  }
  // Spark finds some errors in constants before it reads a row.
  if (theirs.error) return verdictOnErrors([...ours.values()].find((cell) => cell?.error) ?? type, theirs);
  if (type !== theirs.type) return verdictOnErrors(type, theirs.type);
  const verdicts = [...ours].flatMap(([row, cell]) =>
    isSameCell(type, cell, theirs.cells[row]) ? [] : [{ ...verdictOnErrors(cell, theirs.cells[row]), row }],
  );
  const [wrong, refused] = ["differs", "refused"].map((kind) =>
    verdicts.find(({ verdict }) => verdict === kind),
  );
  return (
    wrong ?? (await secondMeaning(rows, text, sql, ours, theirs.cells)) ?? refused ?? { verdict: "agrees" }
  );
}

/** `table` is a query in Spark's SQL, whose column `id` counts from 0. */
export async function judgeExpressions(spark, expressions, zone = "UTC", table = rowsQuery()) {
  const answers = await spark.call("answer_expressions", { table, expressions, zone });
  const rows = await openRows(table, zone);
  const verdicts = [];
  for (const [at, text] of expressions.entries())
    verdicts.push({ text, ...(await judgeExpression(rows, text, answers[at])) });
  await rows.session[Symbol.asyncDispose]();
  return verdicts;
}

/** The queries among a function's own examples. Those after a SET depend on a setting, and are left out. */
export function examplesIn(description) {
  const statements = [...description.matchAll(/^\s*> (.*?);\s*$/gms)].map(([, statement]) => statement);
  const set = statements.findIndex((statement) => /^SET /i.test(statement));
  return statements
    .slice(0, set < 0 ? undefined : set)
    .filter((statement) => /^(SELECT|WITH)\b/i.test(statement));
}
