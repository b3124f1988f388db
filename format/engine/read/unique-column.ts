// Finds the column that pairs removed and added rows, for a table with no key. It is a guess, so it is only for display.
import { type Field, isIntegral } from "../../model/schema";
import type { Session } from "../session/session";
import { identitySql } from "./row-diff";

const MAX_CANDIDATES = 8;
/** Candidates are compared on about this many changed rows. The winner is then proved on all of them. */
const SAMPLE_ROWS = 20_000;
/** Among fewer rows, almost any column is unique by chance. */
const CONVINCING_ROWS = 10;

interface Candidate {
  readonly field: Field;
  readonly at: number;
  /** Of the sample: the values that are on both sides, and those that are on one. */
  readonly paired: number;
  readonly unpaired: number;
  /** The cells that the pairs leave unchanged, as a share of the cells of the pairs. */
  readonly likeness: number;
}

/** Amounts, times and flags are often unique by chance, and seldom identify a row. */
function canIdentify({ type }: Field): boolean {
  if (type.kind === "decimal") return type.scale === 0;
  return isIntegral(type) || ["string", "uuid", "fixed", "binary"].includes(type.kind);
}

function isNamedAsKey({ name }: Field): boolean {
  return /(^|[\W_])(id|key|pk|uuid|guid)$/i.test(name) || /[a-z](Id|ID|Key)$/.test(name);
}

/** Undefined if the column is null or repeated in the sample. Sampling by its hash keeps both rows of a pair. */
async function measure(
  session: Session,
  fields: readonly Field[],
  changed: string,
  [at, field]: readonly [number, Field],
  oneIn: number,
): Promise<Candidate | undefined> {
  const same = fields.map(({ type }, index) => {
    const identity = identitySql([[type, `c${index}`]]);
    return `min(${identity}) = max(${identity})`;
  });
  const values = `SELECT c${at} AS value, count(*) AS copies, sum(sign) AS surplus, list_count(list_filter([${same.join(", ")}], lambda same: same)) AS same
    FROM (${changed}) WHERE hash(c${at}) % ${oneIn} = 0 GROUP BY c${at}`;
  const [found = []] = await session.rows(
    `SELECT count(*) FILTER (value IS NULL OR copies + abs(surplus) > 2), count(*) FILTER (copies = 2),
       count(*) FILTER (copies = 1), sum(same) FILTER (copies = 2) FROM (${values})`,
  );
  const [faults, paired = 0, unpaired = 0, sameCells = 0] = found.map(Number);
  const likeness = paired === 0 ? 0 : sameCells / (paired * fields.length);
  return faults === 0 && paired + unpaired > 0 ? { field, at, paired, unpaired, likeness } : undefined;
}

/** The number of rows on the larger side, or undefined if the column is null or repeated on either. */
async function provenRows(
  session: Session,
  sides: readonly string[],
  at: number,
): Promise<number | undefined> {
  const counts: number[] = [];
  for (const side of sides) {
    const [[rows, values] = []] = await session.rows(
      `SELECT count(*), count(DISTINCT c${at}) FROM (${side})`,
    );
    if (Number(rows) !== Number(values)) return undefined;
    counts.push(Number(rows));
  }
  return Math.max(...counts);
}

/** The share of all the changed rows' cells that pairing by the column shows as unchanged. */
function scoreOf({ paired, unpaired, likeness }: Candidate): number {
  return (2 * paired * likeness) / (2 * paired + unpaired);
}

/**
 * `changed` is a query from `changedRows`. `readSides` gives a query for each side's rows, changed or not, and the
 * column must be unique in both. Of several columns, the one that leaves the most cells unchanged wins.
 */
export async function findUniqueColumn(
  session: Session,
  fields: readonly Field[],
  changed: string,
  readSides: () => Promise<readonly string[]>,
): Promise<Field | undefined> {
  const [[total, removed] = []] = await session.rows(
    `SELECT count(*), count(*) FILTER (sign < 0) FROM (${changed})`,
  );
  if (Number(removed) === 0 || Number(removed) === Number(total)) return undefined;
  const columns = [...fields.entries()]
    .filter(([, field]) => canIdentify(field))
    .sort(([, left], [, right]) => Number(isNamedAsKey(right)) - Number(isNamedAsKey(left)))
    .slice(0, MAX_CANDIDATES);
  const candidates: Candidate[] = [];
  for (const column of columns) {
    const candidate = await measure(session, fields, changed, column, Math.ceil(Number(total) / SAMPLE_ROWS));
    if (candidate !== undefined) candidates.push(candidate);
  }

  let sides: readonly string[] | undefined;
  const ranked = candidates
    .filter(({ paired }) => paired > 0)
    .sort((left, right) => scoreOf(right) - scoreOf(left));
  for (const candidate of ranked) {
    const { field, at, paired, unpaired, likeness } = candidate;
    // Only the likeliest key is taken on trust. If it shows a delete and an insert, another column needs evidence
    // that they are one row: the pairs must look alike, and not be a single match in a handful of rows.
    const isLikeliest = candidate === candidates[0];
    const rowsNeeded = Math.min(
      isLikeliest && isNamedAsKey(field) ? 1 : Infinity,
      isLikeliest && at === 0 ? 2 : Infinity,
      likeness >= 0.5 && paired > 1 && unpaired === 0 ? 2 : Infinity,
      likeness > 0.5 ? CONVINCING_ROWS : Infinity,
    );
    if (rowsNeeded === Infinity) continue;
    sides ??= await readSides();
    if (((await provenRows(session, sides, at)) ?? 0) >= rowsNeeded) return field;
  }
  return undefined;
}
