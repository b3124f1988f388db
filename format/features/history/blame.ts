// The commits that inserted, changed or deleted the rows that meet a condition.
import { countText, listText } from "../../base/display";
import { asTableError, invalid } from "../../base/errors";
import {
  filterOn,
  headingOf,
  pairingWarnings,
  retypedWarnings,
  totalOf,
  transactionWarnings,
} from "../../common/diff/rows";
import type { Blame, BlamedCommit } from "../../common/diff/types";
import { openSession } from "../../engine";
import type { BlameOptions, HistoryCommit } from "../../model/history";
import { ANY_ROW } from "../../model/predicate";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { compareRows } from "./diff";
import { automaticMethod } from "../../common/diff/pairs";
import { chooseKey } from "./pairing";
import { conditionFor } from "./row-condition";

const ROWS_PER_COMMIT = 20;

export async function blameOf(table: Table, options: BlameOptions, work: Work): Promise<Blame> {
  const { signal, report } = work;
  if (options.limit < 1) throw invalid("With a limit of 0, no commit is searched.", "Give 1 or more.");
  const history = await table.history();
  const ancestry = await history.ancestry(options.at, undefined, work);
  const chosen = await chooseKey(table, ancestry, options.key, signal);
  const { keyIds, isAutomatic } = chosen;
  const heading = headingOf(ancestry, keyIds);
  const where =
    options.row === undefined ? (options.where ?? "") : conditionFor(ancestry.fields, keyIds, options.row);
  // The condition for a row may name a collation, or compare a type, that only DuckDB has.
  await using session = await openSession(
    signal,
    options.row === undefined ? work.scope : { dialect: "duckdb" },
  );
  const { sql: condition, predicate } = await filterOn(session, table.storage, ancestry, where);
  if (condition === undefined)
    throw invalid("There is no condition.", "Say which rows to look for, as in id = 7.");

  const searched = { passed: 0, ruledOut: 0, read: 0 };
  const warnings = new Set(chosen.warnings);
  async function search(commit: HistoryCommit): Promise<Omit<BlamedCommit, "commit"> | undefined> {
    const pruned = commit.changesRows ? await commit.differ(predicate, signal) : undefined;
    const isRuledOut = pruned === undefined || pruned.before.files.length + pruned.after.files.length === 0;
    searched[pruned === undefined ? "passed" : isRuledOut ? "ruledOut" : "read"]++;
    if (isRuledOut) return undefined;
    const query = { condition, limit: ROWS_PER_COMMIT };
    let found = await compareRows(session, ancestry, pruned, { ...query, keyIds: [] });
    if (totalOf(found) === 0) return undefined;
    // The old or new row of an update may be in a file that the condition pruned.
    const whole = keyIds.length > 0 || isAutomatic ? await commit.differ(ANY_ROW, signal) : undefined;
    const hasBothSides = whole !== undefined && whole.before.files.length > 0 && whole.after.files.length > 0;
    if (hasBothSides && (!isAutomatic || automaticMethod(whole) !== undefined))
      found = await compareRows(session, ancestry, whole, { ...query, keyIds, isAutomatic });
    for (const warning of [
      ...pairingWarnings(heading.key, found.hasSharedKeys),
      ...retypedWarnings(pruned.retyped),
      ...transactionWarnings(await history.transaction(commit.version.id)),
    ])
      warnings.add(warning);
    const { inserted, deleted, updated, rows } = found;
    return { inserted, deleted, updated, rows, ...(found.automatic ?? chosen.pairing) };
  }

  const commits: BlamedCommit[] = [];
  const unreadable: { id: string; reason: string }[] = [];
  for (const [index, commit] of ancestry.commits.toReversed().entries()) {
    const { id } = commit.version;
    if (commits.length === options.limit) {
      warnings.add(
        `The search stopped at ${countText(commits.length, "commit")}. It did not look at ${id} or earlier ones.`,
      );
      break;
    }
    report({ message: "Searching the commits", fraction: index / ancestry.commits.length });
    const found = await search(commit).catch((error: unknown) => {
      const { code, message } = asTableError(error);
      if (code !== "not-found") throw error;
      unreadable.push({ id, reason: message });
    });
    if (found)
      for (const each of await history.details([id], signal)) commits.push({ commit: each, ...found });
  }

  const [first] = unreadable;
  const ids = unreadable.map(({ id }) => id);
  if (first !== undefined)
    warnings.add(
      `${countText(ids.length, "commit")} could not be searched: ${listText(ids, 5)}. ${first.reason}`,
    );
  if (ancestry.isTruncated)
    warnings.add("The table's earliest commits have been cleaned up, and were not searched.");
  return { where, ...heading, ...chosen.pairing, commits, searched, warnings: [...warnings] };
}
