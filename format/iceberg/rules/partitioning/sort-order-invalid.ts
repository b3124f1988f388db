import { headSpan, stringOf } from "../../../codec/json/node";
import { certainSpelling, correctionFix } from "../../../common/lint/corrections";
import { earlierValue } from "../document/corrections";
import { type Problem, quoted } from "../../../model/finding";
import type { IcebergDocument, IcebergRule } from "../document/document";
import { REFUSAL } from "../document/fixes";
import { type OrderEntry, type TransformEntry, bindingFault } from "../document/layout";
import { field, orders, schemas, struct, table } from "../document/examples";

const CHOICES = { direction: ["asc", "desc"], "null-order": ["nulls-first", "nulls-last"] };

const SCHEMA = schemas(field(2, "s", struct(field(1, "a", '"int"'))));
const by = (source: string, transform = '"identity"'): string =>
  `{"source-id": ${source}, "transform": ${transform}, "direction": "desc", "null-order": "nulls-last"}`;

export const sortOrderInvalid: IcebergRule = {
  code: "sort-order-invalid",
  severity: "error",
  explanation:
    "Sort order 0 means unsorted: it has no fields, and every other order has some. A direction is `asc` or " +
    "`desc`, and a null order is `nulls-first` or `nulls-last`. Each field of the default order needs a " +
    "primitive source in the current schema, of a type that its transform takes.",

  *check(document) {
    const { schemas, orders } = document;
    for (const order of orders.items) {
      yield* idProblems(order);
      const schema = order === orders.current ? schemas.current : undefined;
      for (const term of order.terms) {
        yield* choiceProblems(document, term);
        const fault = schema && bindingFault(term, schema);
        if (fault === undefined) continue;
        yield {
          span: fault.span,
          message: `${fault.value}, ${REFUSAL}. Correct this sort field, or remove it.`,
        };
      }
    }
  },

  cases: {
    "flags an unknown direction": table(2, orders("", `{"direction": «"ascending"»}`)),
    "flags an unknown null order": table(2, orders("", `{"null-order": «"nulls_first"»}`)),
    "flags order 0 with fields": table(2, `"sort-orders": [{"order-id": «0», "fields": [${by("1")}]}]`),
    "flags another order with none": table(2, `"sort-orders": [{"order-id": 1, «"fields"»: []}]`),
    "flags an absent source": table(2, SCHEMA, orders("", by("«3»"))),
    "flags a struct": table(2, SCHEMA, orders("", by("«2»"))),
    "flags a transform that does not suit": table(2, SCHEMA, orders("", by("1", '«"day"»'))),
    "accepts a nested source": table(2, SCHEMA, orders("", by("1", '"bucket[4]"'))),
    "accepts an old order with no source": table(2, SCHEMA, orders("", by("3"), by("1"))),
    "accepts upper case": table(2, orders("", `{"direction": "ASC", "null-order": "NULLS-FIRST"}`)),
  },
};

function* idProblems({ node, id }: OrderEntry): Generator<Problem> {
  const list = node.members.get("fields");
  if (id === undefined || list?.kind !== "array" || !list.complete) return;
  if (id.value === 0 && list.items.length > 0) {
    yield {
      span: id.span,
      message: `Order 0 means unsorted but has fields, ${REFUSAL}. Give this order another id.`,
    };
  } else if (id.value !== 0 && list.items.length === 0) {
    yield {
      span: headSpan(list),
      message: `Order ${id.value} has no fields, ${REFUSAL}. Use order 0 for unsorted.`,
    };
  }
}

function* choiceProblems(document: IcebergDocument, term: TransformEntry): Generator<Problem> {
  for (const [key, choices] of Object.entries(CHOICES)) {
    const given = stringOf(term.node.members.get(key));
    if (given === undefined || choices.includes(given.value.toLowerCase())) continue;
    const earlier = choices.find((choice) => choice === earlierValue(document, term, key)?.toLowerCase());
    const spelled = certainSpelling(given.value.replace(/ending$/i, ""), choices);
    yield {
      span: given.span,
      message: `${quoted(given.value)} is not a "${key}", ${REFUSAL}. Write ${choices.map(quoted).join(" or ")}.`,
      fix: correctionFix(given, earlier ?? spelled),
    };
  }
}
