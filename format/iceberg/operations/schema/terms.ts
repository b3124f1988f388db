// From the terms that people write, such as `day(event_ts)`, to transforms on field ids.
import { invalid } from "../../../base/errors";
import type { SortFieldDefinition, Term } from "../../../model/operation";
import {
  type Field,
  type ResolvedField,
  findField,
  isRepeated,
  nameOf,
  typeText,
} from "../../../model/schema";
import { type Transform, canTransform, termText } from "../../metadata/transforms";
import { type SortField } from "../../metadata/metadata";

export interface BoundTerm {
  readonly source: ResolvedField;
  readonly transform: Transform;
}

const OFFERED = ["identity", "year", "month", "day", "hour", "bucket", "truncate"] as const;

export function transformOf({ transform: kind, size = 0 }: Pick<Term, "transform" | "size">): Transform {
  return kind === "bucket" || kind === "truncate" ? { kind, size } : { kind };
}

export function transformsFor(source: ResolvedField): Term["transform"][] {
  return isRepeated(source)
    ? []
    : OFFERED.filter((transform) => canTransform(transformOf({ transform, size: 1 }), source.field.type));
}

export function bindTerm(fields: readonly Field[], term: Term): BoundTerm {
  const source = findField(fields, term.column);
  const transform = transformOf(term);
  const [name, possible] = [nameOf(source), transformsFor(source)];
  if (possible.length === 0) {
    const reason = isRepeated(source) ? "is inside a list or a map" : `is ${typeText(source.field.type)}`;
    throw invalid(
      `${name} ${reason}, so rows cannot be partitioned or sorted by it.`,
      "Choose a column with one plain value in each row.",
    );
  }
  if (!possible.includes(term.transform)) {
    throw invalid(
      `${termText(transform, name)} is not possible on a ${typeText(source.field.type)}.`,
      `It allows ${possible.join(", ")}.`,
    );
  }
  if (!canTransform(transform, source.field.type)) {
    throw invalid(
      `${termText(transform, name)} has a size that is out of range.`,
      "Give a size from 1 to 2147483647.",
    );
  }
  return { source, transform };
}

export function bindSortFields(
  fields: readonly Field[],
  sortBy: readonly SortFieldDefinition[],
): SortField[] {
  return sortBy.map(({ descending = false, nullsFirst = !descending, ...term }) => {
    const { source, transform } = bindTerm(fields, term);
    return { sourceId: source.field.id, transform, descending, nullsFirst };
  });
}
