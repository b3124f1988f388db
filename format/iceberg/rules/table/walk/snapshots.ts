// Visits every snapshot: the current one, the heads of refs, and then the past. A file belongs to the first to reach it.
import { isDeepStrictEqual } from "node:util";
import { countText } from "../../../../base/display";
import { corrupt } from "../../../../base/errors";
import type { Depth, FindingLocation } from "../../../../common/lint/table-rule";
import { quoted } from "../../../../model/finding";
import type { Field } from "../../../../model/schema";
import type { Work } from "../../../../model/work";
import { totalsInList, totalsOfFiles } from "../../../manifests/completeness";
import { decodeManifest, decodeManifestList, describeInlineManifest } from "../../../manifests/decode";
import { type Manifest, InvalidManifestError } from "../../../manifests/model";
import { findTruncation, openManifestFile } from "../../../manifests/read";
import type { Snapshot } from "../../../metadata/metadata";
import type { TableSource } from "../../../metadata/source";
import { listDocument, manifestDocument } from "../../../views/documents";
import { type Reading, liveFileOf, visitFiles } from "./files";
import type { Judge, Walk } from "./judge";
import { rowScanner } from "./rows";
import type { Holder, Site } from "./site";
import type { LiveFile } from "./visit";

interface Stop {
  readonly snapshot: Snapshot;
  readonly holder: Holder;
  /** The schema that a head is read in. Absent for the past. */
  readonly fields?: readonly Field[];
}

/** What is remembered of a manifest that could be read. Only a head's has `live`. */
interface KnownManifest {
  readonly site: Site;
  readonly manifest: Manifest;
  readonly live: readonly LiveFile[];
}

interface SnapshotWalk extends Walk {
  /** By recorded path. Undefined for one that could not be read. */
  readonly manifests: Map<string, KnownManifest | undefined>;
  readonly indexes: ReadonlyMap<Snapshot, number>;
}

/** A manifest as a snapshot names it. `listed` is absent when it does so without a list. */
interface Named {
  readonly path: string;
  readonly at: FindingLocation;
  readonly listed?: Manifest;
  readonly parent?: Site;
}

function stopsOf(source: TableSource): Stop[] {
  const { metadata } = source;
  const stops = new Map<Snapshot, Stop>();
  const add = (
    snapshot: Snapshot | undefined,
    rank: Holder["rank"],
    text: string,
    fields?: readonly Field[],
  ): void => {
    if (snapshot !== undefined && !stops.has(snapshot))
      stops.set(snapshot, { snapshot, holder: { source, rank, text }, fields });
  };
  add(metadata.currentSnapshot, "current", "the current snapshot", metadata.schema.fields);
  for (const [name, { type, snapshotId }] of metadata.refs) {
    const snapshot = metadata.snapshots.get(snapshotId);
    // A tag is read in the schema of its time, and a branch in today's.
    const schema = type === "tag" ? metadata.schemas.find(({ id }) => id === snapshot?.schemaId) : undefined;
    add(snapshot, "head", `the ${type} ${quoted(name)}`, (schema ?? metadata.schema).fields);
  }
  for (const snapshot of [...metadata.snapshots.values()].reverse())
    add(snapshot, "past", `snapshot ${snapshot.id}`);
  return [...stops.values()];
}

async function visitManifest(
  walk: SnapshotWalk,
  { snapshot, holder }: Stop,
  { path, at, listed, parent }: Named,
  reading: Reading | undefined,
): Promise<KnownManifest | undefined> {
  const { source, judge } = walk;
  let site: Site = { holder, role: "manifest", location: source.resolve(path), at, parent };
  try {
    const opened = await openManifestFile(source, path);
    const avro = opened.file;
    const manifest = listed ?? describeInlineManifest(opened, snapshot, path);
    if (reading !== undefined) judge.show({ kind: "header", site, avro });
    if (judge.hasError(site)) return undefined;
    if (!source.metadata.specs.some(({ id }) => id === manifest.specId)) {
      const problem = `it uses partition spec ${manifest.specId}, which the table does not list`;
      throw corrupt(site.location, problem, new InvalidManifestError("tuple", problem));
    }
    const entries = await decodeManifest(source, manifest, opened);
    const live = entries.filter(({ status }) => status !== "deleted");
    // Only a manifest that decodes can be shown as text.
    site = { ...site, document: manifestDocument(source, snapshot, manifest) };
    judge.show({ kind: "size", site, recorded: manifest.sizeBytes, stored: opened.size });
    if (reading !== undefined) judge.show({ kind: "manifest", site, avro, manifest, entries, live });
    await visitFiles(walk, site, live, reading);
    return {
      site,
      manifest,
      live: reading === undefined ? [] : live.map((entry) => liveFileOf(site, entry)),
    };
  } catch (error) {
    walk.work.signal.throwIfAborted();
    judge.fail(site, error);
    return undefined;
  }
}

/** Undefined when the list cannot be read. An early v1 snapshot has no list, and its own entry stands in for one. */
async function visitList(
  { source, judge, indexes }: SnapshotWalk,
  { snapshot, holder }: Stop,
): Promise<{ site: Site; named: Named[] } | undefined> {
  const { manifestList, inlineManifests } = snapshot;
  const place = (...path: (string | number)[]): FindingLocation => ({
    file: source.metadataFile,
    path: ["snapshots", indexes.get(snapshot) ?? 0, ...path],
  });
  if (manifestList === undefined) {
    return {
      site: { holder, role: "manifest list", location: source.metadataFile, at: place("manifests") },
      named: inlineManifests.map((path, index) => ({ path, at: place("manifests", index) })),
    };
  }
  const at = place("manifest-list");
  const site: Site = { holder, role: "manifest list", location: source.resolve(manifestList), at };
  try {
    const opened = await openManifestFile(source, manifestList);
    if (holder.rank !== "past") judge.show({ kind: "header", site, avro: opened.file });
    if (judge.hasError(site)) return undefined;
    const manifests = decodeManifestList(opened, snapshot);
    const parent = { ...site, document: listDocument(source, snapshot) };
    if (holder.rank !== "past") judge.show({ kind: "list", site: parent, avro: opened.file, manifests });
    return { site: parent, named: manifests.map((listed) => ({ path: listed.path, at, listed, parent })) };
  } catch (error) {
    judge.fail(site, error);
    return undefined;
  }
}

/** Lists copy a manifest's entry from one another, so a copy that differs is suspect, and worth a second reading. */
function isListedOtherwise(known: Manifest, listed: Manifest | undefined, { holder }: Stop): boolean {
  if (listed === undefined) return false;
  if (holder.rank === "past") return listed.sizeBytes !== known.sizeBytes;
  // An upgrade to v3 fills in row ids.
  return !isDeepStrictEqual({ ...known, firstRowId: undefined }, { ...listed, firstRowId: undefined });
}

/** `report` is told how much of the snapshot is done. */
async function visitSnapshot(
  walk: SnapshotWalk,
  stop: Stop,
  depth: Depth,
  report: (fraction: number) => void,
): Promise<void> {
  const { source, judge, work, contents } = walk;
  const { snapshot, fields } = stop;
  report(0);
  const list = await visitList(walk, stop);
  if (list === undefined) return;
  const { site, named } = list;
  const reading = fields && { fields, scanner: depth === "rows" ? rowScanner(walk, snapshot) : undefined };

  const manifests: KnownManifest[] = [];
  for (const [index, each] of named.entries()) {
    let known = walk.manifests.get(each.path);
    const isNew = !walk.manifests.has(each.path);
    if (isNew || (known !== undefined && isListedOtherwise(known.manifest, each.listed, stop))) {
      work.signal.throwIfAborted();
      report(index / named.length);
      known = await visitManifest(walk, stop, each, reading);
      if (isNew) walk.manifests.set(each.path, known);
    }
    if (known !== undefined) manifests.push({ ...known, manifest: each.listed ?? known.manifest });
  }
  await reading?.scanner?.flush();

  const live = manifests.flatMap((known) => known.live);
  const isWhole = manifests.length === named.length;
  const held =
    reading === undefined ? totalsInList(manifests.map(({ manifest }) => manifest)) : totalsOfFiles(live);
  const lost =
    isWhole && held !== undefined ? await findTruncation(source, snapshot, held, work.signal) : undefined;
  if (lost !== undefined)
    judge.show({ kind: "damaged", site: { ...site, document: undefined }, problem: lost });
  if (reading === undefined) return;

  const { hasError } = judge;
  const isSound = (): boolean =>
    isWhole && ![{ site }, ...manifests, ...live].some((part) => hasError(part.site));
  judge.show({ kind: "head", site, snapshot, manifests, live, contents, hasError, isSound });
}

export async function visitSnapshots(
  source: TableSource,
  judge: Judge,
  depth: Depth,
  work: Work,
): Promise<void> {
  const indexes = new Map(
    Array.from(source.metadata.snapshots.values(), (snapshot, index) => [snapshot, index]),
  );
  const walk: SnapshotWalk = {
    source,
    judge,
    work,
    indexes,
    seen: new Set(),
    contents: new Map(),
    manifests: new Map(),
  };
  const stops = stopsOf(source);
  // The first snapshot reaches most of the files, so it stands for half of the work.
  const doneBefore = (index: number): number =>
    index === 0 ? 0 : (stops.length + index) / (stops.length * 2);
  for (const [index, stop] of stops.entries()) {
    work.signal.throwIfAborted();
    await visitSnapshot(walk, stop, depth, (fraction) =>
      work.report({
        message: `Checking ${stop.holder.text}, after ${countText(walk.seen.size, "file")}`,
        fraction: doneBefore(index) + fraction * (doneBefore(index + 1) - doneBefore(index)),
      }),
    );
  }
}
