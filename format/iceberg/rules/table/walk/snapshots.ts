// Visits the current snapshot, then the heads of other refs, then older snapshots. Each file is visited only once.
import { isDeepStrictEqual } from "node:util";
import { countText } from "../../../../base/display";
import { corrupt } from "../../../../base/errors";
import type { Depth, FindingLocation } from "../../../../common/lint/table-rule";
import { quoted } from "../../../../model/finding";
import type { Field } from "../../../../model/schema";
import type { Work } from "../../../../model/work";
import { totalsInList, totalsOfFiles } from "../../../manifests/completeness";
import { decodeManifest, decodeManifestList, describeInlineManifest } from "../../../manifests/decode";
import { type Manifest, ManifestError } from "../../../manifests/model";
import { findTruncation, openManifestFile } from "../../../manifests/read";
import type { Schema, Snapshot } from "../../../metadata/metadata";
import type { TableSource } from "../../../metadata/source";
import { listDocument, manifestDocument } from "../../../views/documents";
import { type ReadOptions, liveFileOf, visitFiles } from "./files";
import type { RuleRunner, WalkContext } from "./rule-runner";
import { rowScanner } from "./rows";
import type { Owner, Site } from "./site";
import type { LiveFile } from "./visit";

interface SnapshotToVisit {
  readonly snapshot: Snapshot;
  readonly owner: Owner;
  /** The schema that a head is read in. Absent for an older snapshot. */
  readonly fields?: readonly Field[];
}

/** What is remembered of a manifest that could be read. Only a head's has `live`. */
interface KnownManifest {
  readonly site: Site;
  readonly manifest: Manifest;
  readonly live: readonly LiveFile[];
}

interface SnapshotsContext extends WalkContext {
  /** By recorded path. Undefined for one that could not be read. */
  readonly manifests: Map<string, KnownManifest | undefined>;
  readonly indexes: ReadonlyMap<Snapshot, number>;
}

/** A snapshot's reference to a manifest. `listed` is absent for an early v1 snapshot, which has no manifest list. */
interface ManifestReference {
  readonly path: string;
  readonly at: FindingLocation;
  readonly listed?: Manifest;
  readonly parent?: Site;
}

function snapshotsToVisit(source: TableSource): SnapshotToVisit[] {
  const { metadata } = source;
  const targets = new Map<Snapshot, SnapshotToVisit>();
  const add = (snapshot: Snapshot | undefined, kind: Owner["kind"], text: string, schema?: Schema): void => {
    if (snapshot !== undefined && !targets.has(snapshot))
      targets.set(snapshot, { snapshot, owner: { source, kind, text }, fields: schema?.fields });
  };
  add(metadata.currentSnapshot, "current", "the current snapshot", metadata.schema);
  for (const [name, { type, snapshotId }] of metadata.refs) {
    const snapshot = metadata.snapshots.get(snapshotId);
    // A tag is read in the schema of its time, and a branch in today's.
    const schema = type === "tag" ? metadata.schemas.find(({ id }) => id === snapshot?.schemaId) : undefined;
    add(snapshot, "head", `the ${type} ${quoted(name)}`, schema ?? metadata.schema);
  }
  for (const snapshot of [...metadata.snapshots.values()].reverse())
    add(snapshot, "past", `snapshot ${snapshot.id}`);
  return [...targets.values()];
}

async function visitManifest(
  walk: SnapshotsContext,
  { snapshot, owner }: SnapshotToVisit,
  { path, at, listed, parent }: ManifestReference,
  options: ReadOptions | undefined,
): Promise<KnownManifest | undefined> {
  const { source, runner } = walk;
  let site: Site = { owner, role: "manifest", location: source.resolve(path), at, parent };
  try {
    const opened = await openManifestFile(source, path);
    const avro = opened.file;
    const manifest = listed ?? describeInlineManifest(opened, snapshot, path);
    if (options !== undefined) runner.check({ kind: "header", site, avro });
    if (runner.hasError(site)) return undefined;
    if (!source.metadata.specs.some(({ id }) => id === manifest.specId)) {
      const problem = `it uses partition spec ${manifest.specId}, which the table does not list`;
      throw corrupt(site.location, problem, new ManifestError("tuple", problem));
    }
    const entries = await decodeManifest(source, manifest, opened);
    const live = entries.filter(({ status }) => status !== "deleted");
    // Only a manifest that decodes can be shown as text.
    site = { ...site, document: manifestDocument(source, snapshot, manifest) };
    runner.check({ kind: "size", site, recorded: manifest.sizeBytes, stored: opened.size });
    if (options !== undefined) runner.check({ kind: "manifest", site, avro, manifest, entries, live });
    await visitFiles(walk, site, live, options);
    return { site, manifest, live: options ? live.map((entry) => liveFileOf(site, entry)) : [] };
  } catch (error) {
    walk.work.signal.throwIfAborted();
    runner.fail(site, error);
    return undefined;
  }
}

/** Undefined when the list cannot be read. An early v1 snapshot has no list, and its own entry stands in for one. */
async function visitList(
  { source, runner, indexes }: SnapshotsContext,
  { snapshot, owner }: SnapshotToVisit,
): Promise<{ site: Site; references: ManifestReference[] } | undefined> {
  const { manifestList, inlineManifests } = snapshot;
  const locationOf = (...path: (string | number)[]): FindingLocation => ({
    file: source.metadataFile,
    path: ["snapshots", indexes.get(snapshot) ?? 0, ...path],
  });
  if (manifestList === undefined) {
    return {
      site: { owner, role: "manifest list", location: source.metadataFile, at: locationOf("manifests") },
      references: inlineManifests.map((path, index) => ({ path, at: locationOf("manifests", index) })),
    };
  }
  const at = locationOf("manifest-list");
  const site: Site = { owner, role: "manifest list", location: source.resolve(manifestList), at };
  try {
    const opened = await openManifestFile(source, manifestList);
    if (owner.kind !== "past") runner.check({ kind: "header", site, avro: opened.file });
    if (runner.hasError(site)) return undefined;
    const manifests = decodeManifestList(opened, snapshot);
    const parent = { ...site, document: listDocument(source, snapshot) };
    if (owner.kind !== "past") runner.check({ kind: "list", site: parent, avro: opened.file, manifests });
    const references = manifests.map((listed) => ({ path: listed.path, at, listed, parent }));
    return { site: parent, references };
  } catch (error) {
    runner.fail(site, error);
    return undefined;
  }
}

/** Lists copy their entries from one another, so an entry that differs is suspect, and is checked again. */
function isListedDifferently(
  known: Manifest,
  listed: Manifest | undefined,
  { owner }: SnapshotToVisit,
): boolean {
  if (listed === undefined) return false;
  if (owner.kind === "past") return listed.sizeBytes !== known.sizeBytes;
  // An upgrade to v3 fills in row ids.
  return !isDeepStrictEqual({ ...known, firstRowId: undefined }, { ...listed, firstRowId: undefined });
}

/** `report` receives the fraction of the snapshot that is done. */
async function visitSnapshot(
  walk: SnapshotsContext,
  target: SnapshotToVisit,
  depth: Depth,
  report: (fraction: number) => void,
): Promise<void> {
  const { source, runner, work, contents } = walk;
  const { snapshot, fields } = target;
  report(0);
  const list = await visitList(walk, target);
  if (list === undefined) return;
  const { site, references } = list;
  const options = fields && { fields, scanner: depth === "rows" ? rowScanner(walk, snapshot) : undefined };

  const manifests: KnownManifest[] = [];
  for (const [index, each] of references.entries()) {
    let known = walk.manifests.get(each.path);
    const isNew = !walk.manifests.has(each.path);
    if (isNew || (known !== undefined && isListedDifferently(known.manifest, each.listed, target))) {
      work.signal.throwIfAborted();
      report(index / references.length);
      known = await visitManifest(walk, target, each, options);
      if (isNew) walk.manifests.set(each.path, known);
    }
    if (known !== undefined) manifests.push({ ...known, manifest: each.listed ?? known.manifest });
  }
  await options?.scanner?.flush();

  const live = manifests.flatMap((known) => known.live);
  const isWhole = manifests.length === references.length;
  const totals = options ? totalsOfFiles(live) : totalsInList(manifests.map(({ manifest }) => manifest));
  const lost =
    isWhole && totals !== undefined ? await findTruncation(source, snapshot, totals, work.signal) : undefined;
  if (lost !== undefined)
    runner.check({ kind: "damaged", site: { ...site, document: undefined }, problem: lost });
  if (options === undefined) return;

  const { hasError } = runner;
  const isSound = (): boolean =>
    isWhole && ![{ site }, ...manifests, ...live].some((part) => hasError(part.site));
  runner.check({ kind: "head", site, snapshot, manifests, live, contents, hasError, isSound });
}

export async function visitSnapshots(
  source: TableSource,
  runner: RuleRunner,
  depth: Depth,
  work: Work,
): Promise<void> {
  const indexes = new Map(
    Array.from(source.metadata.snapshots.values(), (snapshot, index) => [snapshot, index]),
  );
  const walk: SnapshotsContext = {
    source,
    runner,
    work,
    indexes,
    seen: new Set(),
    contents: new Map(),
    manifests: new Map(),
  };
  const targets = snapshotsToVisit(source);
  // The first snapshot reaches most of the files, so it counts as half of the progress.
  const doneBefore = (index: number): number =>
    index === 0 ? 0 : (targets.length + index) / (targets.length * 2);
  for (const [index, target] of targets.entries()) {
    work.signal.throwIfAborted();
    await visitSnapshot(walk, target, depth, (fraction) =>
      work.report({
        message: `Checking ${target.owner.text}, after ${countText(walk.seen.size, "file")}`,
        fraction: doneBefore(index) + fraction * (doneBefore(index + 1) - doneBefore(index)),
      }),
    );
  }
}
