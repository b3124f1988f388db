// Compares Lakescope's answers with Spark's. A verdict is `agrees`, `refused` or `differs`, and only the last is a fault.
import { asTableError } from "../../../../format/base/errors";
import { openSession, prepareQuery, runQuery } from "../../../../format/engine";
import { queryNames, withExpression } from "../../../../format/engine/query/query";
import { rowsQuery } from "./rows";

const { signal } = new AbortController();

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
  const rowCount = await session.count("SELECT count(*) FROM t");
  const tables = [{ alias: "t", columns: translation.outputs }];
  return {
    session,
    /** With no dialect, the expression is read as part of a change. */
    translate(text, dialect) {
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
    async cells(value) {
      const select = (where) =>
        session
          .rows(`SELECT ${value} FROM t WHERE ${where} ORDER BY id`)
          .then((rows) => rows.map(([cell]) => cell));
      // Halving finds the few rows that fail sooner than trying each does.
      const between = (from, to) =>
        select(`id >= ${from} AND id < ${to}`).catch(async (error) => {
          const middle = (from + to) >> 1;
          return to - from === 1
            ? [failureOf(error)]
            : [...(await between(from, middle)), ...(await between(middle, to))];
        });
      await select("false");
      return between(0, rowCount);
    },
  };
}

/** With no dialect, a change must give Spark's value or fail. `spark` is SQL that has just been shown to give that value. */
async function ensureOneMeaning(rows, text, spark, ours, theirs) {
  const own = await rows.translate(text, undefined).catch(() => undefined);
  if (own === undefined) return undefined;
  const results = await rows.cells(`${own} IS NULL`).catch(() => undefined);
  const alike = results && (await rows.cells(`${own} IS NOT DISTINCT FROM ${spark}`).catch(failureOf));
  const odd = results?.findIndex(
    (result, row) => !result?.error && (theirs[row]?.error || (!ours[row]?.error && alike[row] !== true)),
  );
  return odd >= 0
    ? {
        verdict: "differs",
        detail: `With no dialect, row ${odd} is not refused, and is not Spark's ${JSON.stringify(theirs[odd])}`,
      }
    : undefined;
}

async function judgeExpression(rows, text, theirs) {
  let type, cells, sql;
  try {
    sql = await rows.translate(text, "spark");
    [[type]] = await rows.session.rows(`SELECT ${await rows.translate(`typeof(${text})`, "spark")}`);
    cells = await rows.cells(await rows.translate(asText(`(${text})`, type), "spark"));
  } catch (error) {
    const isEveryRow = theirs.cells?.every((cell) => cell?.error);
    return verdictOnErrors(
      failureOf(error),
      isEveryRow ? theirs.cells[0] : theirs.error ? theirs : theirs.type,
    );
  }
  // Spark finds some errors in constants before it reads a row.
  if (theirs.error) return verdictOnErrors(cells.find((cell) => cell?.error) ?? type, theirs);
  if (type !== theirs.type) return verdictOnErrors(type, theirs.type);
  const verdicts = cells.flatMap((cell, row) =>
    isSameCell(type, cell, theirs.cells[row]) ? [] : [{ ...verdictOnErrors(cell, theirs.cells[row]), row }],
  );
  const [wrong, refused] = ["differs", "refused"].map((kind) =>
    verdicts.find(({ verdict }) => verdict === kind),
  );
  return (
    wrong ??
    (await ensureOneMeaning(rows, text, sql, cells, theirs.cells)) ??
    refused ?? { verdict: "agrees" }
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
