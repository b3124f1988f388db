// The six kinds of id. Each kind has its own range, so field 1000 is not partition field 1000.
import type { Span } from "../../model/finding";
import { joinDescription } from "../../model/outline";
import { code, paragraphs } from "../../common/language/markdown";
import type { DescribedValue, Descriptor } from "../../common/language/language";
import { integerAt, memberOf } from "../../common/language/descriptors";
import { NO_SNAPSHOT } from "../rules/document/history";
import * as describe from "./descriptions";
import type { Facts } from "./facts";

const MAX_SUGGESTIONS = 500;

export interface IdKind<Item> {
  readonly noun: string;
  readonly itemsOf: (facts: Facts) => ReadonlyMap<string, Item>;
  readonly spanOf: (item: Item) => Span | undefined;
  readonly line: (item: Item, facts: Facts) => string;
  readonly hover: (item: Item, id: string, facts: Facts) => string;
  /** The meaning of a special id that is valid without being listed. */
  readonly unlisted?: (id: string) => string | undefined;
  /** Whether higher ids, or later entries, are the likelier choice. */
  readonly isNewestFirst?: boolean;
}

function idKind<Item>(kind: IdKind<Item>): IdKind<Item> {
  return kind;
}

export const SNAPSHOT = idKind({
  noun: "snapshot",
  itemsOf: (facts) => facts.snapshots,
  spanOf: (node) => memberOf(node, "snapshot-id"),
  line: describe.snapshotLine,
  hover: describe.snapshotHover,
  unlisted: (id) => (id === String(NO_SNAPSHOT) ? "no snapshot" : undefined),
  isNewestFirst: true,
});

export const SCHEMA = idKind({
  noun: "schema",
  itemsOf: (facts) => facts.schemas,
  spanOf: ({ id }) => id?.span,
  line: describe.schemaLine,
  hover: (schema, id) =>
    paragraphs(`**Schema ${id}** · ${describe.schemaLine(schema)}`, describe.schemaGrid(schema)),
  isNewestFirst: true,
});

/** The ids that delete files and row lineage use lie in the last 200 of the range. */
const FIRST_RESERVED_FIELD_ID = 2 ** 31 - 201;

export const FIELD = idKind({
  noun: "field",
  itemsOf: (facts) => facts.fields,
  spanOf: ({ id }) => id?.span,
  line: describe.columnLine,
  hover: (field, _id, facts) => describe.columnHover(field, facts),
  unlisted: (id) => (Number(id) >= FIRST_RESERVED_FIELD_ID ? "reserved for a metadata column" : undefined),
});

export const PARTITION_FIELD = idKind({
  noun: "partition field",
  itemsOf: (facts) => facts.partitionFields,
  spanOf: ({ id }) => id?.span,
  line: ({ node }, facts) => describe.termLine(node, facts),
  hover: ({ node, name }, id, facts) =>
    `**Partition field ${id}** ${code(`${name?.value ?? "?"} = ${describe.termLine(node, facts)}`)}`,
});

function layoutKind(
  title: string,
  key: string,
  whenEmpty: string,
  itemsOf: (facts: Facts) => Facts["specs"],
): typeof SNAPSHOT {
  return {
    noun: title.toLowerCase(),
    itemsOf,
    spanOf: (node) => memberOf(node, key),
    line: (node, facts) => describe.layoutLine(node, facts, whenEmpty),
    hover: (node, id, facts) => `**${title} ${id}** ${code(describe.layoutLine(node, facts, whenEmpty))}`,
    isNewestFirst: true,
  };
}

export const SPEC = layoutKind("Partition spec", "spec-id", "unpartitioned", (facts) => facts.specs);

export const ORDER: typeof SPEC = {
  ...layoutKind("Sort order", "order-id", "unsorted", (facts) => facts.orders),
  unlisted: (id) => (id === "0" ? "unsorted" : undefined),
};

function idAt({ node }: DescribedValue<Facts>): string | undefined {
  return integerAt(node)?.toString();
}

/** The value that gives a thing its id. */
export function defines<Item>(
  kind: IdKind<Item>,
  meaning: string | undefined,
  isDefinition = true,
): Descriptor<Facts> {
  return {
    json: "number",
    meaning,
    explain(value) {
      const id = idAt(value);
      if (id === undefined || value.facts.root === undefined) return undefined;
      const item = kind.itemsOf(value.facts).get(id);
      if (item !== undefined) return kind.hover(item, id, value.facts);
      const special = kind.unlisted?.(id);
      if (special !== undefined) return `${code(id)}: ${special}.`;
      return `The metadata lists no ${kind.noun} ${code(id)}.${kind.noun === SNAPSHOT.noun ? " It may have expired." : ""}`;
    },
    occurrence(value) {
      const id = idAt(value);
      return id === undefined ? id : { symbol: `${kind.noun} ${id}`, span: value.node, isDefinition };
    },
    definition(value) {
      const item = kind.itemsOf(value.facts).get(idAt(value) ?? "");
      const span = item === undefined ? undefined : kind.spanOf(item);
      return span && { span, source: value.facts.source };
    },
  };
}

/** A value that refers to a thing by its id. */
export function refersTo<Item>(kind: IdKind<Item>, meaning?: string): Descriptor<Facts> {
  return {
    ...defines(kind, meaning, false),
    hint(value) {
      const id = idAt(value);
      if (id === undefined || value.facts.root === undefined) return undefined;
      const item = kind.itemsOf(value.facts).get(id);
      return item === undefined ? (kind.unlisted?.(id) ?? "not listed") : kind.line(item, value.facts);
    },
    suggest({ facts, parent, descriptor }) {
      // Nothing is its own parent.
      const others = [...kind.itemsOf(facts)].filter(
        ([id, item]) => item !== parent?.node && /^-?(0|[1-9]\d*)$/.test(id),
      );
      return (kind.isNewestFirst === true ? others.reverse() : others)
        .slice(0, MAX_SUGGESTIONS)
        .map(([id, item]) => ({
          label: id,
          json: descriptor.json === "string" ? `"${id}"` : id,
          detail: joinDescription(
            kind.line(item, facts),
            kind.noun === SNAPSHOT.noun && describe.snapshotNames(id, facts).join(", "),
          ),
        }));
    },
  };
}
