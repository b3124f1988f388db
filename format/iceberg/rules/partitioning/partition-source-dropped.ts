import type { IcebergRule } from "../document/document";
import { readsItsSource } from "../document/layout";
import { lacksId } from "../document/listing";
import { field, partition, schemas, specs, table } from "../document/examples";

const SCHEMA = schemas(field(1, "d", '"date"'));

export const partitionSourceDropped: IcebergRule = {
  code: "partition-source-dropped",
  severity: "warning",
  explanation:
    "An older partition spec still describes the files written under it. When its source column has been " +
    "dropped, some engine versions fail to plan a scan or to read the metadata tables.",

  *check({ schemas: { current: schema }, specs }) {
    if (schema === undefined || specs.current === undefined) return;
    for (const spec of specs.items) {
      if (spec === specs.current) continue;
      for (const { value, span } of spec.terms.filter(readsItsSource).flatMap(({ sources }) => sources)) {
        if (!lacksId(schema.fields, value)) continue;
        yield {
          span,
          message: `This older spec partitions by field ${value}, which is no longer in the schema. Some engine versions fail on it. Compact its files, then expire old snapshots and remove the unused spec.`,
        };
      }
    }
  },

  cases: {
    "flags a dropped source": table(2, SCHEMA, specs(partition("«2»", '"day"'), "")),
    "accepts a source that remains": table(2, SCHEMA, specs(partition(1, '"day"'), "")),
    "accepts a void field": table(1, SCHEMA, specs(partition(2, '"void"'), "")),
    "leaves the default spec to another rule": table(2, SCHEMA, specs(partition(2, '"day"'))),
  },
};
