// What the table rules are given. The walk reads each file of a table once, and passes a `Visit` to every rule, so
// rules do no I/O. A "head" is the current snapshot, or the snapshot of a branch or tag.
import type { AvroFile } from "../../../../codec/avro/container";
import type { FindingLocation, TableProblem, TableRule } from "../../../../common/lint/table-rule";
import type { VersionedFile } from "../../../../common/table-folder";
import type { PositionDeleteSummary, MeasuredColumn } from "../../../../engine";
import type { Field } from "../../../../model/schema";
import type { ContentFile, Manifest, ManifestEntry, ManifestError, Metrics } from "../../../manifests/model";
import type { Snapshot } from "../../../metadata/metadata";
import type { TableSource } from "../../../metadata/source";
import type { PathRange } from "../../../scan/delete-index";
import type { Site } from "./site";

/** The part of a head's manifest entry that stays in memory after its manifest has been checked. */
export interface LiveFile extends Pick<
  ContentFile,
  "content" | "path" | "specId" | "partition" | "recordCount"
> {
  readonly site: Site;
  readonly key: string;
  readonly partitionKey: string;
  readonly sequenceNumber: bigint;
  readonly isVector: boolean;
  /** For a position delete. */
  readonly targets?: PathRange;
}

/** Facts from inside a delete file, which its manifest entry does not give. */
export interface DeleteContents {
  /** The data files that a position delete file names. Known only once rows have been read. */
  readonly paths?: readonly string[];
  /** The highest position in a deletion vector. */
  readonly lastPosition?: bigint;
}

/** A live entry of a head, with the schema that the head is read in. */
export interface LiveEntry {
  readonly site: Site;
  readonly entry: ManifestEntry;
  readonly metrics: Metrics;
  readonly fields: readonly Field[];
}

interface Visits {
  /** The metadata folder. It comes first, and even when the metadata does not load. */
  folder: {
    readonly at: FindingLocation;
    readonly folder: string;
    readonly files: readonly VersionedFile[];
    readonly hint: string | undefined;
    readonly isCopy: boolean;
  };
  /** Another table's metadata file, under this table's folder. */
  "foreign-metadata": { readonly source: TableSource; readonly location: string; readonly uuid: string };
  missing: { readonly site: Site };
  /** `problem` is a phrase, such as `it ends too early`. */
  damaged: { readonly site: Site; readonly problem: string; readonly aspect?: ManifestError["aspect"] };
  size: { readonly site: Site; readonly recorded: number; readonly stored: number };

  // The rest are only for the current snapshot and the heads of refs.

  /** A manifest or a list, before its records are decoded. */
  header: { readonly site: Site; readonly avro: AvroFile };
  list: { readonly site: Site; readonly avro: AvroFile; readonly manifests: readonly Manifest[] };
  manifest: {
    readonly site: Site;
    readonly avro: AvroFile;
    readonly manifest: Manifest;
    readonly entries: readonly ManifestEntry[];
    readonly live: readonly ManifestEntry[];
  };
  entry: LiveEntry;
  /** A Puffin file whose vectors all decode. */
  puffin: { readonly site: Site; readonly isFramed: boolean };
  /** `columns` have the ids that a reader gives them. It is undefined when a reader could only guess. */
  footer: LiveEntry & {
    readonly columns: readonly Field[] | undefined;
    readonly rowCount: number | undefined;
  };
  rows: LiveEntry & {
    /** By field id, for the columns that the file stores. */
    readonly columns: ReadonlyMap<number, MeasuredColumn>;
    /** The buckets that the rows hash to, by partition field id. */
    readonly buckets: ReadonlyMap<number, MeasuredColumn>;
    /** False when the file's manifest has an error, which may lie in its tuples. */
    readonly isManifestSound: boolean;
  };
  positions: { readonly site: Site } & PositionDeleteSummary;
  /** A whole snapshot, after each of its files. */
  head: {
    readonly site: Site;
    readonly snapshot: Snapshot;
    readonly manifests: readonly { readonly site: Site; readonly manifest: Manifest }[];
    readonly live: readonly LiveFile[];
    /** By `LiveFile.key`. */
    readonly contents: ReadonlyMap<string, DeleteContents>;
    readonly hasError: (site: Site | undefined) => boolean;
    /** Whether all of it could be read, and no error so far explains why its parts might disagree. */
    readonly isSound: () => boolean;
  };
}

export type Visit<Kind extends keyof Visits = keyof Visits> = {
  [Each in Kind]: Visits[Each] & { readonly kind: Each };
}[Kind];

export interface Problem extends TableProblem {
  /** The file at fault. After one rule reports an error in a file, the other rules' problems with it are dropped. */
  readonly about?: string;
  /** A rule reports each key once at each severity. It defaults to `about`. */
  readonly key?: string;
  /** A cause that many files may share, such as a writer's bug. Its problems make one finding, with a count. */
  readonly sharedCause?: string;
}

export interface IcebergTableRule extends TableRule<Visit> {
  check(visit: Visit): Iterable<Problem>;
}
