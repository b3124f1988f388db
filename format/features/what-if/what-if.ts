// What some filters read now, and would read if every row were rewritten in another layout. It changes nothing.
import { sumOf } from "../../base/collections";
import { bytesText, countText, numberText } from "../../base/display";
import { invalid } from "../../base/errors";
import {
  type ArrangedSample,
  type SampleCandidate,
  type EstimatedFile,
  SAMPLE_LIMITS,
  type SampleLimits,
  arrangeSample,
  estimateFiles,
  openSession,
  prepareFilter,
  takeSample,
} from "../../engine";
import type { LayoutProposal } from "../../model/layout-proposal";
import { ANY_ROW, type Predicate, fieldIdsOf } from "../../model/predicate";
import type { PruningReport } from "../../model/pruning-report";
import type { Scan } from "../../model/scan";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { parseScript } from "../../sql/statements/statements";
import type { FileTotals } from "../explain/types";
import type { FilterForecast, Forecast, WhatIf } from "./types";

export interface WhatIfRequest {
  readonly proposal: LayoutProposal;
  /** Conditions in the grid's SQL. */
  readonly filters: readonly string[];
}

/** Opening a file is taken to cost as much as reading this many bytes, so that many tiny files count as worse. */
const OPEN_COST_BYTES = 16 * 1024;
/** A smaller difference is within the estimate's error. */
const NOTICEABLE = 1.25;

/**
 * A small error in a sample's sizes can tip every partition from three files to four. So the sample is split at each
 * of these multiples of the target size, and the results are averaged. Z-order skips this: its cells are powers of two.
 */
const TARGET_SIZE_SCALES = [0.95, 1, 1.05];

function verdictOf({ now, after }: Forecast): FilterForecast["verdict"] {
  const cost = ({ files, bytes }: FileTotals): number => bytes + files * OPEN_COST_BYTES;
  if (cost(after) > cost(now) * NOTICEABLE) return "worse";
  return cost(after) * NOTICEABLE < cost(now) ? "better" : "same";
}

function totalOf(files: readonly FileTotals[]): FileTotals {
  return {
    files: Math.max(Math.sign(files.length), Math.round(sumOf(files, (each) => each.files))),
    bytes: Math.round(sumOf(files, ({ bytes }) => bytes)),
  };
}

async function predicateFor(scan: Scan, filter: string, { signal, scope }: Work): Promise<Predicate> {
  await using session = await openSession(signal, scope);
  return (await prepareFilter(session, scan, filter)).predicate;
}

/** What each filter reads now, and the files to sample. A file's stratum is the narrowest filter that reads it. */
async function readNow(
  report: PruningReport,
  predicates: readonly Predicate[],
): Promise<{ totals: FileTotals[]; candidates: SampleCandidate[] }> {
  const totals = predicates.map(() => ({ files: 0, bytes: 0 }));
  const found = [];
  for await (const reported of (await report.filesFor(ANY_ROW)).files) {
    const readers = predicates.flatMap((predicate, index) => (reported.ruledOutAt(predicate) ? [] : [index]));
    for (const total of readers.flatMap((index) => totals[index] ?? [])) {
      total.files++;
      total.bytes += reported.sizeBytes;
    }
    found.push({ readers, sizeBytes: reported.sizeBytes, file: reported.scanFile() });
  }
  const bytesRead = (index: number): number => totals[index]?.bytes ?? 0;
  const candidates = found.map(({ readers, ...rest }) => ({
    ...rest,
    stratum: readers.sort((left, right) => bytesRead(left) - bytesRead(right))[0] ?? -1,
  }));
  return { totals, candidates };
}

/** Many partitions with a single sampled row suggest that the sample missed others entirely. */
function hasUnseenPartitions({ changes, starts }: ArrangedSample): boolean {
  const isSingleton = (change: number, row: number): boolean =>
    change === 0 && (changes[row + 1] ?? 0) === 0 && (starts[row + 1] ?? 0) - (starts[row] ?? 0) > 1.5;
  return changes.filter(isSingleton).length > changes.filter((change) => change === 0).length / 10;
}

function warningsOf(
  table: Forecast,
  opened: number,
  arranged: ArrangedSample,
  targetBytes: number,
): string[] {
  const { now, after } = table;
  const typical = after.bytes / after.files;
  return [
    opened < now.files &&
      `The sample comes from ${numberText(opened)} of ${countText(now.files, "file")}, so the estimate is rough wherever the others hold other values.`,
    hasUnseenPartitions(arranged) &&
      "There would be more partitions than the sample can count, and so more files than estimated.",
    after.files > Math.max(100, now.files) &&
      typical < targetBytes / 100 &&
      `The table would have ${countText(after.files, "file")} of about ${bytesText(Math.round(typical))} each. Coarser partitions would give fewer.`,
  ].filter((warning) => warning !== false);
}

export async function whatIf(
  table: Table,
  { proposal, filters }: WhatIfRequest,
  work: Work,
  limits: SampleLimits = SAMPLE_LIMITS,
): Promise<WhatIf> {
  if (proposal.zorderBy?.length === 0)
    throw invalid("The Z-order has no columns.", "Name the columns that queries filter on.");
  if (proposal.zorderBy !== undefined && proposal.sortBy !== undefined)
    throw invalid("Rows cannot be both sorted and Z-ordered.", "Propose one order at a time.");
  const proposed = await table.proposedLayout(proposal);
  const { fields, targetBytes, statements } = proposed;
  const report = await table.pruningReport(undefined, work);
  const predicates: Predicate[] = [];
  for (const filter of filters) predicates.push(await predicateFor(report.state, filter, work));
  const { totals, candidates } = await readNow(report, predicates);

  await using session = await openSession(work.signal);
  work.report({ message: "Sampling rows" });
  const sample = await takeSample(session, report.state, fields, candidates, limits);
  work.report({ message: "Laying out the sample" });
  const arranged = await arrangeSample(session, sample.table, proposed);
  const fieldIds = fieldIdsOf({ op: "and", terms: predicates });
  const scales = sample.isWhole || arranged.isZOrder ? [1] : TARGET_SIZE_SCALES;
  const files: EstimatedFile[] = [];
  for (const scale of scales) {
    const scaled = { ...proposed, targetBytes: targetBytes * scale };
    for (const file of await estimateFiles(session, arranged, scaled, fieldIds))
      files.push({ ...file, files: file.files / scales.length, bytes: file.bytes / scales.length });
  }

  const whole = {
    now: { files: candidates.length, bytes: sumOf(candidates, ({ sizeBytes }) => sizeBytes) },
    after: totalOf(files),
  };
  const guessed: string[] = [];
  function readAfter(filter: string, predicate: Predicate, now: FileTotals): FileTotals {
    const read: readonly EstimatedFile[] = files.filter((file) => proposed.reads(file, predicate));
    if (read.length > 0 || sample.isWhole || now.files === 0 || files.length === 0) return totalOf(read);
    // The wanted rows may lie between those of the sample.
    guessed.push(`No file of the sample has rows for ${filter}, so it is taken to read one file.`);
    return { files: 1, bytes: Math.round(whole.after.bytes / whole.after.files) };
  }
  return {
    versionId: report.state.versionId,
    targetFileBytes: targetBytes,
    table: whole,
    filters: filters.map((filter, index) => {
      const now = totals[index] ?? whole.now;
      const forecast = { now, after: readAfter(filter, predicates[index] ?? ANY_ROW, now) };
      return { filter, ...forecast, verdict: verdictOf(forecast) };
    }),
    sample: { rows: arranged.changes.length, files: sample.files, isWhole: sample.isWhole },
    warnings: [...warningsOf(whole, sample.files, arranged, targetBytes), ...guessed],
    changes: parseScript(statements.join(";\n")).flatMap((statement) =>
      statement.kind === "change" ? [{ operation: statement.operation, sql: statement.text }] : [],
    ),
  };
}
