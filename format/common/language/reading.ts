// What each format tells the language features. A format describes its JSON as a tree of terms, and every
// feature is written once, over the places that those terms give to a document's values.
import type { JsonNode } from "../../codec/json/node";
import type { JsonTree } from "../../codec/json/tree";
import type { Span } from "../../model/finding";
import type { DocumentRef } from "../../model/outline";
import type { Storage } from "../../storage/storage";

/** What a value means where it stands. `Facts` is what its format knows of the whole document. */
export interface Term<Facts = unknown> {
  readonly json: "string" | "number" | "boolean" | "object" | "array";
  /** Markdown. A list's items have their list's. */
  readonly meaning?: string;
  /** The values that have a name, each with its meaning. */
  readonly choices?: Readonly<Record<string, string>>;
  /** Whether the object is stored as JSON inside a string. */
  readonly isEmbedded?: boolean;
  /** Whether the outline shows the keys of this object as if they were those of the root. */
  readonly isWrapper?: boolean;
  /** Whether the object has only one of its keys. */
  readonly isSingle?: boolean;
  /** Whether the key, not the value, is what a hint is about. */
  readonly isName?: boolean;
  readonly item?: Term<Facts>;

  /** The keys that the object may have. */
  keys?(place: Place<Facts>): Readonly<Record<string, Term<Facts>>>;
  /** The term of any other key. */
  other?(key: string): Term<Facts> | undefined;
  /** Whether completion offers the key. By default it does. */
  isOffered?(facts: Facts): boolean;
  /** Values to offer, in place of `choices`. */
  suggest?(place: Place<Facts>): readonly Suggestion[];

  /** A few words to show after the value. */
  hint?(place: Place<Facts>): string | undefined;
  /** Markdown about this very value. */
  explain?(place: Place<Facts>): string | undefined | Promise<string | undefined>;
  mention?(place: Place<Facts>): Mention | undefined;
  definition?(place: Place<Facts>): Target | undefined | Promise<Target | undefined>;
  link?(place: Place<Facts>): Link | undefined;
  heading?(place: Place<Facts>): Heading | undefined;
}

export interface Place<Facts = unknown> {
  readonly node: JsonNode;
  /** Undefined for a root and for a list's item. */
  readonly key: string | undefined;
  readonly parent: Place<Facts> | undefined;
  readonly term: Term<Facts>;
  readonly facts: Facts;
}

export interface Suggestion {
  readonly label: string;
  /** The value as JSON. */
  readonly json: string;
  /** Plain text. */
  readonly detail?: string;
}

/** One naming of a thing that has an id or a name. */
export interface Mention {
  /** The same for all mentions of one thing, and for no others. */
  readonly symbol: string;
  readonly span: Span;
  readonly isDefinition: boolean;
}

export interface Source {
  readonly location: string;
  readonly text: string;
}

export interface Target {
  readonly span: Span;
  /** Absent for a target in the document itself. */
  readonly source?: Source;
}

/** A file that the format can decode, and the table to open for that. */
export type View = DocumentRef & { readonly table: string };

export interface Link {
  /** On this machine's disks. */
  readonly location: string;
  readonly view?: View;
  /** Whether it is a Parquet, Avro or Puffin file that is shown by its own contents. */
  readonly isData?: boolean;
}

/** An entry of the outline. */
export interface Heading {
  readonly name: string;
  readonly detail?: string;
  readonly kind: "group" | "value" | "schema" | "column" | "version" | "file";
  /** Whether to leave out what is inside it. */
  readonly isLeaf?: boolean;
}

/** Where a document describes one version of its table. */
export interface VersionMark {
  readonly id: string;
  readonly span: Span;
  /** Undefined when only the table can say whether the version is current, or is still kept at all. */
  readonly isCurrent?: boolean;
}

/** One version of a document's text, parsed. */
export interface Reading<Facts = unknown> {
  readonly text: string;
  readonly trees: readonly JsonTree[];
  /** One for each tree. */
  readonly roots: readonly Place<Facts>[];
  /** Oldest first. */
  versions(): Promise<readonly VersionMark[]>;
  /** Whether the file may have a version before it. */
  readonly hasPrevious: boolean;
}

export interface Surroundings {
  readonly storage: Storage;
  readonly name: string;
  /** Absent for text that is not on this machine's disks. */
  readonly file?: string;
  /** The folder of the table that the file's path puts it in. */
  readonly root?: string;
  readonly view?: View;
}

export interface Comparison {
  readonly before: View;
  readonly after: View;
  readonly title: string;
}

export interface Language {
  /** Whether engines read the text a line at a time, so that formatting must keep each value on one. */
  readonly isLines: boolean;
  /** A reader for the versions of one open document. What it learns from other files, it learns once. */
  open(surroundings: Surroundings): (text: string) => Promise<Reading>;
  /** The file as formatted text. */
  viewOf(file: string, root: string): View;
  /** Throws a `TableError` that says why, when the file has no version before it. */
  comparison(storage: Storage, file: string, root: string | undefined): Promise<Comparison>;
}
