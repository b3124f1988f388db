import { groupBy } from "../../../base/collections";
import { normalizeLocation, relativeLocation } from "../../../storage/location";
import type { Metadata } from "../../metadata/metadata";
import { PATH_PROPERTIES } from "../../metadata/settings";
import { withoutAuthority } from "../../metadata/source";
import { escaped, moreCasesText, relatedFiles, shortPath } from "./walk/site";
import type { IcebergTableRule, Problem, Visit } from "./walk/visit";

const HAZARDS = {
  outside:
    "lies outside the table's location and its write paths. Another table's clean-up may delete it, and a copy of the folder lacks it. Compact the table to bring its files in.",
  aliased:
    "is under the table's location only if scheme and authority are ignored. Orphan removal may take the file for an orphan. Tell it which schemes and authorities are equal before you run it.",
  schemeless:
    "has no scheme. Each engine looks for it on its own default file system. Give writers a location with a scheme, and compact the table.",
};

export const locationHazard: IcebergTableRule = {
  code: "location-hazard",
  severity: "warning",
  milder: ["info"],
  depth: "files",
  explanation:
    "Clean-up jobs assume that a table owns its location and keeps its files there. This reports another table's " +
    "metadata under the location, and live files that lie outside it and the configured write paths, that match " +
    "it only if scheme and authority are ignored, or that have no scheme. The last is only for information when " +
    "the location has no scheme either, as in most local warehouses. A moved or copied folder is no finding.",

  *check(visit) {
    if (visit.kind === "foreign-metadata") {
      const { source, location, uuid } = visit;
      yield {
        at: { file: source.metadataFile, path: ["location"] },
        key: uuid,
        related: [{ location, message: "The other table's metadata", path: ["table-uuid"] }],
        message: `${shortPath(source, location)} is the metadata of another table, ${uuid}, under this table's location. Removing this table's orphan files would delete that table. Move one of the two.`,
      };
    } else if (visit.kind === "head") yield* pathProblems(visit);
  },
};

const hasScheme = (path: string): boolean => withoutAuthority(path) !== path;

/** Returns a function from a recorded path to what is hazardous about it. */
function hazardsIn({ location, properties }: Metadata): (path: string) => keyof typeof HAZARDS | undefined {
  const folders = [location, ...PATH_PROPERTIES.flatMap((key) => properties.get(key) ?? [])].map(
    normalizeLocation,
  );

  return (path) => {
    const normal = normalizeLocation(path);
    if (folders.some((folder) => relativeLocation(folder, normal) !== undefined))
      return hasScheme(path) ? undefined : "schemeless";
    const bare = withoutAuthority(normal);
    const isAliased = folders.some(
      (folder) => relativeLocation(withoutAuthority(folder), bare) !== undefined,
    );
    return isAliased ? "aliased" : "outside";
  };
}

function* pathProblems({ site, live }: Visit<"head">): Generator<Problem> {
  const { metadata, metadataFile } = site.owner.source;
  const hazardOf = hazardsIn(metadata);
  for (const [hazard, group] of groupBy(live, ({ path }) => hazardOf(path))) {
    const [first] = group;
    if (hazard === undefined || first === undefined) continue;
    const isLocalWarehouse = hazard === "schemeless" && !hasScheme(metadata.location);
    yield {
      at: { file: metadataFile, path: ["location"] },
      key: hazard,
      related: relatedFiles(first.site),
      ...(isLocalWarehouse && { severity: "info" }),
      message: `The path ${escaped(first.path)} ${HAZARDS[hazard]}${moreCasesText(group.length, "path")}`,
    };
  }
}
