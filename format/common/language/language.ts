// The interface between a table format and the language features. A format describes its JSON files as a tree of
// descriptors, much like a JSON Schema. Each feature is written once, over a document's values and their descriptors.
import type { JsonNode } from "../../codec/json/node";
import type { JsonTree } from "../../codec/json/tree";
import type { Span } from "../../model/finding";
import type { DocumentRef } from "../../model/outline";
import type { Storage } from "../../storage/storage";

/** Describes the JSON value at one position in a file. `Facts` is what the format knows about the whole document. */
export interface Descriptor<Facts = unknown> {
  readonly json: "string" | "number" | "boolean" | "object" | "array";
  /** Markdown for the hover. A list's items inherit the list's. */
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
  readonly item?: Descriptor<Facts>;

  /** The keys that the object may have. */
  keys?(value: DescribedValue<Facts>): Readonly<Record<string, Descriptor<Facts>>>;
  /** The descriptor of any other key. */
  other?(key: string): Descriptor<Facts> | undefined;
  /** Whether completion offers the key. By default it does. */
  isOffered?(facts: Facts): boolean;
  /** Values to offer, in place of `choices`. */
  suggest?(value: DescribedValue<Facts>): readonly Suggestion[];

  /** An inlay hint, shown after the value. */
  hint?(value: DescribedValue<Facts>): string | undefined;
  /** Markdown for the hover, about this particular value. */
  explain?(value: DescribedValue<Facts>): string | undefined | Promise<string | undefined>;
  /** For Find References and highlights. */
  occurrence?(value: DescribedValue<Facts>): Occurrence | undefined;
  definition?(value: DescribedValue<Facts>): Target | undefined | Promise<Target | undefined>;
  link?(value: DescribedValue<Facts>): Link | undefined;
  /** Its entry in the outline. */
  heading?(value: DescribedValue<Facts>): Heading | undefined;
}

/** A value in a document, with its descriptor. */
export interface DescribedValue<Facts = unknown> {
  readonly node: JsonNode;
  /** Undefined for a root and for a list's item. */
  readonly key: string | undefined;
  readonly parent: DescribedValue<Facts> | undefined;
  readonly descriptor: Descriptor<Facts>;
  readonly facts: Facts;
}

export interface Suggestion {
  readonly label: string;
  /** The value as JSON. */
  readonly json: string;
  /** Plain text. */
  readonly detail?: string;
}

/** One occurrence of an id or a name: its definition, or a reference to it. */
export interface Occurrence {
  /** The same for all occurrences of one thing, and unique to it. */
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
export interface ParsedDocument<Facts = unknown> {
  readonly text: string;
  readonly trees: readonly JsonTree[];
  /** One for each tree. */
  readonly roots: readonly DescribedValue<Facts>[];
  /** Oldest first. */
  versions(): Promise<readonly VersionMark[]>;
  /** Whether the file may have a version before it. */
  readonly hasPrevious: boolean;
}

/** Where an open document is stored. */
export interface DocumentContext {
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
  /** Returns a parser for the successive texts of one open document. It caches what it reads from other files. */
  open(context: DocumentContext): (text: string) => Promise<ParsedDocument>;
  /** The file as formatted text. */
  viewOf(file: string, root: string): View;
  /** Throws a `TableError` that says why, when the file has no version before it. */
  comparison(storage: Storage, file: string, root: string | undefined): Promise<Comparison>;
}
