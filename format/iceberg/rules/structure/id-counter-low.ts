import { intOf } from "../../../codec/json/node";
import { columnIds, partitionIds, raiseFix } from "../document/fixes";
import type { IcebergRule } from "../document/document";
import { highest } from "../document/listing";
import { field, list, map, partition, schemas, specs, table } from "../document/examples";

const INT = field(1, "a", '"int"');

export const idCounterLow: IcebergRule = {
  code: "id-counter-low",
  severity: "error",
  explanation:
    "New columns take their ids from `last-column-id`, and new partition fields from `last-partition-id`. A " +
    "counter below an id in any schema or spec hands that id out again, and the new column then shows " +
    "another's values. Engines load such a table without complaint.",

  *check(document) {
    const counters = [
      { key: "last-column-id", noun: "column", ids: columnIds(document) },
      { key: "last-partition-id", noun: "partition field", ids: partitionIds(document) },
    ];
    for (const { key, noun, ids } of counters) {
      const counter = intOf(document.root.members.get(key));
      const top = highest(ids, (id) => id)?.value;
      if (counter === undefined || top === undefined || counter.value >= top) continue;
      yield {
        span: counter.span,
        message: `"${key}" is ${counter.value}, but id ${top} has been used. A new ${noun} would reuse an id and show another's values. Raise it to at least ${top}.`,
        fix: raiseFix(key, counter, top),
      };
    }
  },

  cases: {
    "flags the id of a dropped column": table(
      2,
      `"last-column-id": «1»`,
      schemas(field(2, "b", '"int"'), INT),
    ),
    "flags an element id": table(2, `"last-column-id": «1»`, schemas(field(1, "a", list(2, '"int"')))),
    "flags a value id": table(2, `"last-column-id": «2»`, schemas(field(1, "a", map(2, 3, '"int"')))),
    "flags a partition field id": table(2, `"last-partition-id": «999»`, specs(partition(1, '"day"'), "")),
    "accepts a counter at the highest id": table(2, `"last-column-id": 1`, schemas(INT)),
    "accepts a counter above it": table(2, `"last-partition-id": 1005`, specs(partition(1, '"day"'))),
    "accepts 999 with no partitions": table(2, `"last-partition-id": 999`, specs("")),
  },
};
