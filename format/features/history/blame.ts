// The commits that inserted, changed or deleted the rows that meet a condition.
import { countText, listText } from "../../base/display";
import { asTableError, invalid } from "../../base/errors";
import {
  filterOn,
  headingOf,
  keyIdsOf,
  pairingWarnings,
  retypedWarnings,
  totalOf,
  transactionWarnings,
} from "../../common/diff/rows";
import type { Blame, BlamedCommit } from "../../common/diff/types";
import { openSession } from "../../engine";
import type { HistoryCommit } from "../../model/history";
import type { VersionSelector } from "../../model/operation";
import { ANY_ROW } from "../../model/predicate";
import type { Table } from "../../model/table";
import type { Cell } from "../../model/value";
import type { Work } from "../../model/work";
import { compareRows } from "./diff";
import { conditionFor } from "./row-condition";

const ROWS_A_COMMIT = 20;

export interface BlameOptions {
  /** Where the search starts, going back. By default, the current version. */
  readonly at?: VersionSelector;
  /** A condition, or else a row in the columns of `at`. */
  readonly where?: string;
  readonly row?: readonly Cell[];
  /** By default, the identifier fields. */
  readonly key?: readonly string[];
  /** It stops once it has found this many commits. */
  readonly limit: number;
}

export async function blameOf(table: Table, options: BlameOptions, work: Work): Promise<Blame> {
  const { signal, report } = work;
  if (options.limit < 1) throw invalid("With a limit of 0, no commit is searched.", "Give 1 or more.");
  const history = await table.history();
  const line = await history.ancestry(options.at, undefined, work);
  const keyIds = keyIdsOf(line, options.key);
  const heading = headingOf(line, keyIds);
  const where =
    options.row === undefined ? (options.where ?? "") : conditionFor(line.fields, keyIds, options.row);
  await using session = await openSession(signal);
  const { sql: condition, predicate } = await filterOn(session, table.storage, line, where);
  if (condition === undefined)
    throw invalid("There is no condition.", "Say which rows to look for, as in id = 7.");

  const searched = { passed: 0, ruledOut: 0, read: 0 };
  const warnings = new Set<string>();
  async function search(step: HistoryCommit): Promise<Omit<BlamedCommit, "commit"> | undefined> {
    const pruned = step.changesRows ? await step.differ(predicate, signal) : undefined;
    const isRuledOut = pruned === undefined || pruned.before.files.length + pruned.after.files.length === 0;
    searched[pruned === undefined ? "passed" : isRuledOut ? "ruledOut" : "read"]++;
    if (isRuledOut) return undefined;
    const asked = { condition, limit: ROWS_A_COMMIT };
    let found = await compareRows(session, line, pruned, { ...asked, keyIds: [] });
    if (totalOf(found) === 0) return undefined;
    // The other end of an update may lie in a file that the condition ruled out.
    const whole = keyIds.length === 0 ? undefined : await step.differ(ANY_ROW, signal);
    if (whole !== undefined && whole.before.files.length > 0 && whole.after.files.length > 0)
      found = await compareRows(session, line, whole, { ...asked, keyIds });
    for (const warning of [
      ...pairingWarnings(heading.key, found.hasSharedKeys),
      ...retypedWarnings(pruned.retyped),
      ...transactionWarnings(await history.transaction(step.version.id)),
    ])
      warnings.add(warning);
    const { inserted, deleted, updated, rows } = found;
    return { inserted, deleted, updated, rows };
  }

  const commits: BlamedCommit[] = [];
  const unreadable: { id: string; reason: string }[] = [];
  for (const [index, step] of line.commits.toReversed().entries()) {
    const { id } = step.version;
    if (commits.length === options.limit) {
      warnings.add(
        `The search stopped at ${countText(commits.length, "commit")}. It did not look at ${id} or earlier ones.`,
      );
      break;
    }
    report({ message: "Searching the commits", fraction: index / line.commits.length });
    const found = await search(step).catch((error: unknown) => {
      const { code, message } = asTableError(error);
      if (code !== "not-found") throw error;
      unreadable.push({ id, reason: message });
    });
    if (found) for (const commit of await history.details([id], signal)) commits.push({ commit, ...found });
  }

  const [first] = unreadable;
  if (first !== undefined)
    warnings.add(
      `${countText(unreadable.length, "commit")} could not be searched: ${listText(
        unreadable.map(({ id }) => id),
        5,
      )}. ${first.reason}`,
    );
  if (line.isCut) warnings.add("The table's earliest commits have been cleaned up, and were not searched.");
  return { where, ...heading, commits, searched, warnings: [...warnings] };
}
