// What a filter reads, and why: a funnel from manifests to files to bytes. It opens no data file.
import { sumOf } from "../../collections";
import { prepareFilter } from "../../engine/paging";
import { openSession } from "../../engine/session";
import { type Predicate, fieldIdsOf } from "../../expression/predicate";
import type { VersionSelector } from "../../operation";
import type { Work } from "../../plan";
import type { Scan } from "../../scan";
import { relativeLocation } from "../../storage/location";
import type { Table } from "../../table";
import { REASONS, type Reason, evidenceOf, reasonFor } from "./reasons";
import type { Stage, SurveyedManifest } from "./survey";
import { type FilterTerm, termsOf } from "./terms";

export interface Share {
  readonly total: number;
  readonly read: number;
}

/** Data files. */
export interface Load {
  readonly files: number;
  readonly bytes: number;
}

export interface Example {
  /** Of a file, or at the stage `manifests` of a manifest. Relative to the table if it lies inside. */
  readonly path: string;
  /** Such as `day(event_ts) is 2026-03-01`. Empty when no value played a part. */
  readonly evidence: string;
}

export interface RuledOut extends Load {
  /** Each file counts once, under the first term that rules it out. */
  readonly term: string;
  /** Data manifests, at that stage only. */
  readonly manifests?: number;
  readonly examples: readonly Example[];
}

export interface Step {
  readonly stage: Stage;
  readonly title: string;
  readonly before: Load;
  readonly after: Load;
  readonly ruledOut: readonly RuledOut[];
}

export interface MustRead extends Load {
  readonly reason: Reason;
  readonly term?: string;
  /** Sentences about these files, with the remedy where there is one. */
  readonly message: string;
  readonly examples: readonly Example[];
}

export interface Explanation {
  readonly filter: string;
  readonly versionId?: string;
  /** Data and delete manifests. Absent for Delta. */
  readonly manifests?: Share;
  /** Data files, and their whole sizes. */
  readonly files: Share;
  readonly bytes: Share;
  /** The delete files and files of deletion vectors that must be opened as well. */
  readonly deletes: Load;
  /** `obstacle` says why a term rules nothing out. */
  readonly terms: readonly { readonly text: string; readonly obstacle?: string }[];
  readonly steps: readonly Step[];
  /** The files that are read, each under one reason, the most bytes first. */
  readonly mustRead: readonly MustRead[];
}

export interface ExplainRequest {
  /** A condition in the grid's SQL. It may be empty. */
  readonly filter: string;
  readonly at?: VersionSelector;
}

const MOST_EXAMPLES = 5;

const TITLES: Readonly<Record<Stage, string>> = {
  manifests: "Partition ranges of manifests",
  partitions: "Partition values",
  bounds: "Column bounds",
};

/** Files with one fate, on account of one term. */
interface Tally<Fate> {
  readonly fate: Fate;
  readonly term: FilterTerm | undefined;
  files: number;
  bytes: number;
  readonly manifests: Set<SurveyedManifest | undefined>;
  readonly examples: Example[];
}

function count<Fate>(
  tallies: Tally<Fate>[],
  fate: Fate,
  term: FilterTerm | undefined,
  bytes: number,
): Tally<Fate> {
  let tally = tallies.find((each) => each.fate === fate && each.term === term);
  if (tally === undefined)
    tallies.push((tally = { fate, term, files: 0, bytes: 0, manifests: new Set(), examples: [] }));
  tally.files++;
  tally.bytes += bytes;
  return tally;
}

function loadOf(loads: readonly Load[]): Load {
  return { files: sumOf(loads, ({ files }) => files), bytes: sumOf(loads, ({ bytes }) => bytes) };
}

function stepsOf(
  stages: readonly Stage[],
  total: Load,
  skipped: readonly Tally<Stage>[],
  filter: string,
): Step[] {
  let after = total;
  return stages.map((stage) => {
    const own = skipped.filter(({ fate }) => fate === stage);
    const [before, gone] = [after, loadOf(own)];
    after = { files: before.files - gone.files, bytes: before.bytes - gone.bytes };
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

async function bindFilter(
  scan: Scan,
  filter: string,
  signal: AbortSignal,
): Promise<{ predicate: Predicate; terms: FilterTerm[] }> {
  await using session = await openSession(signal);
  const { predicate } = await prepareFilter(session, scan, filter);
  return { predicate, terms: await termsOf(session, scan.fields, filter) };
}

export async function explain(
  table: Table,
  { filter, at }: ExplainRequest,
  work: Work,
): Promise<Explanation> {
  const survey = await table.survey(at, work);
  const { fields, versionId } = survey.state;
  const { predicate, terms } = await bindFilter(survey.state, filter, work.signal);
  const { manifests, files } = await survey.walk(predicate);

  const skipped: Tally<Stage>[] = [];
  const kept: Tally<Reason>[] = [];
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
    if (tally.examples.length === MOST_EXAMPLES) continue;
    const { location } = manifest ?? file;
    tally.examples.push({
      path: relativeLocation(table.root, location) ?? location,
      evidence: evidenceOf(file, fields, tally.term?.fieldIds ?? fieldIdsOf(predicate), stage ?? "read"),
    });
  }

  const [total, read] = [loadOf([...skipped, ...kept]), loadOf(kept)];
  const stages: Stage[] = ["partitions", "bounds"];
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
      .map(({ fate: reason, term, files, bytes, examples }) => ({
        reason,
        term: term?.text,
        message: REASONS[reason],
        files,
        bytes,
        examples,
      })),
  };
}
