// Which manifests, files and bytes a filter reads, and why, stage by stage. It opens no data file.
import { sumOf } from "../../base/collections";
import { listText } from "../../base/display";
import { openSession, prepareFilter } from "../../engine";
import type { VersionSelector } from "../../model/operation";
import { ANY_ROW, type Predicate, fieldIdsOf } from "../../model/predicate";
import type { PruningReport, PruningStage, ReportedManifest } from "../../model/pruning-report";
import { fieldById, nameOf } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { relativeLocation } from "../../storage/location";
import { REASONS, evidenceOf, reasonFor } from "./reasons";
import { type Conjunct, conjunctsOf } from "./conjuncts";
import type { Example, ExplainRequest, Explanation, FileTotals, ReadReason, PruningStep } from "./types";

const MAX_EXAMPLES = 5;

const TITLES: Readonly<Record<PruningStage, string>> = {
  manifests: "Partition ranges of manifests",
  partitions: "Partition values",
  bounds: "Column bounds",
};

/** The files that one conjunct prunes at one stage, or that are read for one reason. */
interface Tally<Group> {
  readonly group: Group;
  readonly term: Conjunct | undefined;
  files: number;
  bytes: number;
  readonly manifests: Set<ReportedManifest | undefined>;
  readonly examples: Example[];
}

function count<Group>(
  tallies: Tally<Group>[],
  group: Group,
  term: Conjunct | undefined,
  bytes: number,
): Tally<Group> {
  let tally = tallies.find((each) => each.group === group && each.term === term);
  if (tally === undefined)
    tallies.push((tally = { group, term, files: 0, bytes: 0, manifests: new Set(), examples: [] }));
  tally.files++;
  tally.bytes += bytes;
  return tally;
}

function totalOf(totals: readonly FileTotals[]): FileTotals {
  return { files: sumOf(totals, ({ files }) => files), bytes: sumOf(totals, ({ bytes }) => bytes) };
}

function stepsOf(
  stages: readonly PruningStage[],
  total: FileTotals,
  skipped: readonly Tally<PruningStage>[],
  filter: string,
): PruningStep[] {
  let after = total;
  return stages.map((stage) => {
    const own = skipped.filter(({ group }) => group === stage);
    const [before, pruned] = [after, totalOf(own)];
    after = { files: before.files - pruned.files, bytes: before.bytes - pruned.bytes };
    const ruledOut = own.map(({ term, files, bytes, manifests, examples }) => ({
      term: term?.text ?? filter,
      manifests: stage === "manifests" ? manifests.size : undefined,
      files,
      bytes,
      examples,
    }));
    return { stage, title: TITLES[stage], before, after, ruledOut };
  });
}

export async function explain(
  table: Table,
  { filter, at }: ExplainRequest,
  work: Work,
): Promise<Explanation> {
  const report = await table.pruningReport(at, work);
  await using session = await openSession(work.signal, work.scope);
  const { predicate } = await prepareFilter(session, report.state, filter);
  const terms = await conjunctsOf(session, report.state.fields, filter);
  return await explanationOf(table, report, { filter, predicate, terms }, work);
}

function termsOf(predicate: Predicate): readonly Predicate[] {
  return predicate.op === "and" ? predicate.terms.flatMap(termsOf) : [predicate];
}

/** For one of a query's scans, whose conditions have no text of their own. `title` stands for them all. */
export async function explainPredicate(
  table: Table,
  at: VersionSelector | undefined,
  predicate: Predicate,
  title: string,
  work: Work,
): Promise<Explanation> {
  const report = await table.pruningReport(at, work);
  const terms = termsOf(predicate).map((term): Conjunct => {
    const fieldIds = [...new Set(fieldIdsOf(term))];
    const names = fieldIds.flatMap((id) => fieldById(report.state.fields, id) ?? []).map(nameOf);
    return { text: `The condition on ${listText(names)}`, predicate: term, fieldIds, complement: ANY_ROW };
  });
  // Why a file must be read cannot be told without the conditions that do not prune.
  return { ...(await explanationOf(table, report, { filter: title, predicate, terms }, work)), mustRead: [] };
}

interface Condition {
  readonly filter: string;
  readonly predicate: Predicate;
  readonly terms: readonly Conjunct[];
}

async function explanationOf(
  table: Table,
  report: PruningReport,
  { filter, predicate, terms }: Condition,
  work: Work,
): Promise<Explanation> {
  const { fields, versionId } = report.state;
  const { manifests, files } = await report.filesFor(predicate);

  const skipped: Tally<PruningStage>[] = [];
  const kept: Tally<ReadReason>[] = [];
  const deleteFiles = new Set<string>();
  const deleteSizes = new Map<string, number>();
  for await (const file of files) {
    work.signal.throwIfAborted();
    const stage = file.ruledOutAt(predicate);
    let tally: Tally<unknown>;
    if (stage === undefined) {
      const { reason, term } = reasonFor(file, terms);
      tally = count(kept, reason, term, file.sizeBytes);
      for (const { location, offset = 0, sizeBytes } of file.deletes()) {
        deleteFiles.add(location);
        deleteSizes.set(`${offset} ${location}`, sizeBytes);
      }
    } else {
      const term = terms.find((each) => file.ruledOutAt(each.predicate) === stage);
      tally = count(skipped, stage, term, file.sizeBytes);
    }
    const manifest = stage === "manifests" ? file.manifest : undefined;
    if (manifest !== undefined && tally.manifests.has(manifest)) continue;
    tally.manifests.add(manifest);
    if (tally.examples.length === MAX_EXAMPLES) continue;
    const { location } = manifest ?? file;
    tally.examples.push({
      path: relativeLocation(table.root, location) ?? location,
      evidence: evidenceOf(file, fields, tally.term?.fieldIds ?? fieldIdsOf(predicate), stage ?? "read"),
    });
  }

  const [total, read] = [totalOf([...skipped, ...kept]), totalOf(kept)];
  const stages: PruningStage[] = ["partitions", "bounds"];
  return {
    filter,
    versionId,
    manifests: manifests && {
      total: manifests.length,
      read: manifests.filter(({ isRead }) => isRead).length,
    },
    files: { total: total.files, read: read.files },
    bytes: { total: total.bytes, read: read.bytes },
    deletes: { files: deleteFiles.size, bytes: sumOf([...deleteSizes.values()], (bytes) => bytes) },
    terms: terms.map(({ text, obstacle }) => ({ text, obstacle })),
    steps: stepsOf(manifests === undefined ? stages : ["manifests", ...stages], total, skipped, filter),
    mustRead: kept
      .sort((left, right) => right.bytes - left.bytes)
      .map(({ group: reason, term, files, bytes, examples }) => ({
        reason,
        term: term?.text,
        message: REASONS[reason],
        files,
        bytes,
        examples,
      })),
  };
}
