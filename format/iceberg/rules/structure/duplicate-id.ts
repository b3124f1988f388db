import type { IcebergRule } from "../document/document";
import { snapshot, snapshots, table } from "../document/examples";

export const duplicateId: IcebergRule = {
  code: "duplicate-id",
  severity: "error",
  explanation:
    "Schemas, partition specs, sort orders and snapshots are looked up by id. When two share one, Java " +
    "refuses to load the table, and other libraries pick either.",

  *check({ schemas, specs, orders, snapshots }) {
    for (const { noun, repeats } of [schemas, specs, orders, { ...snapshots, noun: "snapshot" }]) {
      for (const { value, span } of repeats) {
        yield {
          span,
          message: `An earlier ${noun} also has id ${value}. Engines refuse the table or use the wrong one. Remove the copy, or restore its own id.`,
        };
      }
    }
  },

  cases: {
    "flags snapshots": table(2, snapshots(snapshot(7), snapshot("«7»"))),
    "flags schemas": table(2, `"schemas": [{"schema-id": 0}, {"schema-id": «0»}]`),
    "flags specs": table(2, `"partition-specs": [{"spec-id": 0}, {"spec-id": «0»}]`),
    "flags sort orders": table(2, `"sort-orders": [{"order-id": 1}, {"order-id": «1»}]`),
    "accepts ids that only round alike": table(
      2,
      snapshots(snapshot("9007199254740992"), snapshot("9007199254740993")),
    ),
    "accepts v1's copy of the current schema": table(
      1,
      `"schema": {"schema-id": 0}, "schemas": [{"schema-id": 0}]`,
    ),
  },
};
