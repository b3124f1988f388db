import { type Problem, quoted } from "../../../model/finding";
import { transformText } from "../../metadata/transforms";
import type { IcebergRule } from "../document/document";
import { type PartitionFieldEntry, type SpecEntry, readsItsSource } from "../document/layout";
import { indexById } from "../document/listing";
import { partition, specs, table } from "../document/examples";

const DAY = partition(1, '"day"');

export const partitionFieldConflict: IcebergRule = {
  code: "partition-field-conflict",
  severity: "error",
  explanation:
    "The fields of one partition spec need distinct names and ids. From v2, an id also means the same source " +
    "and transform in every spec. Breaking that is a warning, because tables upgraded from v1 do it.",

  *check({ version = 1, specs }) {
    const meanings = { source: new Map<number, string>(), transform: new Map<number, string>() };
    for (const spec of specs.items) {
      const terms = indexById<number, PartitionFieldEntry>(spec.terms, { complete: true });
      for (const { value, span } of terms.repeats) yield repeated(span, `has id ${value}`);
      yield* repeatedNames(spec);
      if (version < 2) continue;

      for (const [id, term] of terms.byId) {
        const source = term.sources.map(({ value }) => value).join(", ");
        const transform = term.transform && readsItsSource(term) ? transformText(term.transform.value) : "";
        const conflict = hasChanged(meanings.source, id, source)
          ? "source"
          : hasChanged(meanings.transform, id, transform) && "transform";
        if (conflict === false || term.id === undefined) continue;
        yield {
          span: term.id.span,
          severity: "warning",
          message: `Partition field ${id} has another ${conflict} in an earlier spec. Engines may fail on metadata tables and on compaction. Replace the field, so that it gets a new id.`,
        };
      }
    }
  },

  cases: {
    "flags a repeated id": table(2, specs(`${DAY}, ${partition(2, '"day"', "«1000»", '"q"')}`)),
    "flags a repeated name": table(1, specs(`${DAY}, ${partition(2, '"day"', 1001, '«"p"»')}`)),
    "warns of an id with two sources": table(2, specs(DAY, partition(2, '"day"', "«warning:1000»"))),
    "warns of an id with two transforms": table(2, specs(DAY, partition(1, '"hour"', "«warning:1000»"))),
    "accepts that in v1": table(1, specs(DAY, partition(2, '"hour"'))),
    "accepts a field that became void": table(2, specs(DAY, partition(1, '"void"'), DAY)),
    "accepts a renamed field": table(2, specs(DAY, partition(1, '"day"', 1000, '"q"'))),
  },
};

function repeated(span: Problem["span"], clause: string): Problem {
  return {
    span,
    message: `Another field of this spec ${clause}, so engines refuse the table or confuse their values. Make each unique.`,
  };
}

function repeatedNames({ terms }: SpecEntry): Problem[] {
  const named = terms.map(({ name }) => ({ id: name }));
  const names = indexById<string, (typeof named)[number]>(named, { complete: true });
  return names.repeats.map(({ value, span }) => repeated(span, `is named ${quoted(value)}`));
}

/** Whether the id had another meaning in an earlier spec. Records the first meaning, and ignores an empty one. */
function hasChanged(meanings: Map<number, string>, id: number, meaning: string): boolean {
  if (meaning === "") return false;
  if (!meanings.has(id)) meanings.set(id, meaning);
  return meanings.get(id) !== meaning;
}
