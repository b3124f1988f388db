import type { Located } from "../../../codec/json/node";
import type { IcebergRule } from "../document/document";
import { type TransformEntry, bindingFault, readsItsSource } from "../document/layout";
import { type SchemaEntry, isInCollection, quotedName } from "../document/schemas";
import { field, list, partition, schemas, specs, struct, table } from "../document/examples";

const DATE = field(1, "d", '"date"');
const partitioned = (column: string, ...terms: readonly string[]): string =>
  table(3, schemas(column), specs(...terms));

export const partitionSourceInvalid: IcebergRule = {
  code: "partition-source-invalid",
  severity: "error",
  explanation:
    "Engines bind the default partition spec to the current schema as they load the table. Each field that is " +
    "not `void` needs a primitive source in that schema, outside any list or map, of a type that its transform " +
    "takes. In every spec, a bucket count or a truncation width must be at least 1.",

  *check({ schemas, specs }) {
    for (const spec of specs.items) {
      const schema = spec === specs.current ? schemas.current : undefined;
      for (const term of spec.terms.filter(readsItsSource)) {
        const fault =
          sizeFault(term) ?? (schema && (collectionFault(term, schema) ?? bindingFault(term, schema)));
        if (fault === undefined) continue;
        yield {
          span: fault.span,
          message: `${fault.value}, so engines refuse to load the table. Correct this partition field, or drop it.`,
        };
      }
    }
  },

  cases: {
    "flags a transform that does not suit": partitioned(DATE, partition(1, '«"hour"»')),
    "flags an absent source": partitioned(DATE, partition("«2»", '"day"')),
    "flags a struct": partitioned(field(2, "s", struct(DATE)), partition("«2»", '"identity"')),
    "flags a variant": partitioned(field(1, "v", '"variant"'), partition("«1»", '"identity"')),
    "flags a source under a list": partitioned(
      field(2, "l", list(3, struct(DATE))),
      partition("«1»", '"day"'),
    ),
    "flags no buckets": partitioned(DATE, partition(1, '«"bucket[0]"»')),
    "flags no width in an old spec": partitioned(DATE, partition(1, '«"truncate[0]"»'), ""),
    "flags v1's lone spec": table(
      1,
      `"schema": ${struct(DATE)}`,
      `"partition-spec": [${partition("«2»", '"day"')}]`,
    ),
    "accepts one bucket": partitioned(DATE, partition(1, '"bucket[1]"')),
    "accepts a source in a struct": partitioned(field(2, "s", struct(DATE)), partition(1, '"month"')),
    "accepts a void field with no source": partitioned(DATE, partition(2, '"void"')),
    "accepts an unknown transform": partitioned(DATE, partition(1, '"week"')),
    "accepts an old spec with no source": partitioned(DATE, partition(2, '"day"'), ""),
  },
};

const MAX_SIZE = 2 ** 31 - 1;

function sizeFault({ transform }: TransformEntry): Located<string> | undefined {
  if (transform === undefined || !("size" in transform.value)) return undefined;
  const { kind, size } = transform.value;
  if (size >= 1 && size <= MAX_SIZE) return undefined;
  const subject = kind === "bucket" ? "The number of buckets" : "The width";
  return { span: transform.span, value: `${subject} is ${size < 1 ? "below 1" : `above ${MAX_SIZE}`}` };
}

function collectionFault({ sources }: TransformEntry, schema: SchemaEntry): Located<string> | undefined {
  for (const { value, span } of sources) {
    const source = schema.fields.byId.get(value);
    if (source && isInCollection(source)) {
      return { span, value: `The source ${quotedName(source)} is inside a list or a map` };
    }
  }
  return undefined;
}
