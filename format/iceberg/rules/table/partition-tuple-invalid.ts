import { childrenOf, fieldById, typeText } from "../../../model/schema";
import { tuplePosition } from "../../manifests/decode";
import { partitionFieldType } from "../../metadata/partitioning";
import { specWithId } from "../../metadata/source";
import { resultType } from "../../metadata/transforms";
import { isReadableAs } from "./walk/columns";
import { type Site, escaped, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule, Problem, Visit } from "./walk/visit";

const PARTITION_ID = 102;

export const partitionTupleInvalid: IcebergTableRule = {
  code: "partition-tuple-invalid",
  severity: "error",
  depth: "files",
  explanation:
    "A manifest's `partition_spec_id` must name a listed spec, and its partition tuples must hold each field of " +
    "that spec, `void` ones aside, in a type that fits. A type from before a promotion fits, and so does either " +
    "`int` or `date` for `day`.",

  *check(visit) {
    if (visit.kind === "damaged" && visit.aspect === "tuple" && visit.site.owner.kind !== "past")
      yield invalid(visit.site, visit.problem);
    else if (visit.kind === "manifest") yield* mistyped(visit);
  },
};

function invalid(site: Site, problem: string): Problem {
  return {
    ...locatedAt(site),
    sharedCause: problem,
    message: `The ${fileText(site)} does not fit its partition spec: ${escaped(problem)}. Engines fail to plan a scan, or prune the wrong files. If the spec was edited or removed, put it back. Otherwise, roll back to a snapshot from before it was written.`,
  };
}

function* mistyped({ site, avro, manifest }: Visit<"manifest">): Generator<Problem> {
  const { source } = site.owner;
  const tuple = childrenOf(fieldById(avro.fields, PARTITION_ID)?.field.type ?? { kind: "unknown" });
  for (const [index, field] of specWithId(source, manifest.specId).fields.entries()) {
    const stored = tuple[tuplePosition(tuple, field, index)]?.type;
    if (stored === undefined || field.transform.kind === "void" || field.transform.kind === "unknown")
      continue;
    const wanted = partitionFieldType(source.metadata, field);
    // Replacing a table can give a field another type, and a tag may lead to files from before that.
    const earlier = site.owner.kind === "current" ? [] : source.metadata.schemas;
    const types = earlier.flatMap(({ fields }) => fieldById(fields, field.sourceId)?.field.type ?? []);
    const accepted = [wanted, ...types.map((type) => resultType(field.transform, type))];
    if (accepted.some((type) => isReadableAs(stored, type))) continue;
    yield invalid(site, `it holds ${field.name} as ${typeText(stored)}, not ${typeText(wanted)}`);
  }
}
