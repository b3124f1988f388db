import { groupBy } from "../../../base/collections";
import { normalizeLocation, relativeLocation } from "../../../storage/location";
import type { Metadata } from "../../metadata/metadata";
import { chainTo, likewise, plain, shortPath } from "./walk/site";
import type { IcebergTableRule, Problem, Visit } from "./walk/visit";

const WRITE_PATHS = [
  "write.data.path",
  "write.metadata.path",
  "write.object-storage.path",
  "write.folder-storage.path",
];
const SCHEME_AND_AUTHORITY = /^[a-z][a-z0-9+.-]+:(\/\/[^/]*)?/i;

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
    if (visit.kind === "stranger") {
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

/** Returns a function from a recorded path to what is hazardous about it. */
function hazardsIn({ location, properties }: Metadata): (path: string) => keyof typeof HAZARDS | undefined {
  const folders = [location, ...WRITE_PATHS.flatMap((key) => properties.get(key) ?? [])].map(
    normalizeLocation,
  );
  const bare = (place: string): string => place.replace(SCHEME_AND_AUTHORITY, "");
  return (path) => {
    const normal = normalizeLocation(path);
    if (folders.some((folder) => relativeLocation(folder, normal) !== undefined))
      return SCHEME_AND_AUTHORITY.test(path) ? undefined : "schemeless";
    return folders.some((folder) => relativeLocation(bare(folder), bare(normal)) !== undefined)
      ? "aliased"
      : "outside";
  };
}

function* pathProblems({ site, live }: Visit<"head">): Generator<Problem> {
  const { metadata, metadataFile } = site.holder.source;
  const hazardOf = hazardsIn(metadata);
  for (const [hazard, alike] of groupBy(live, ({ path }) => hazardOf(path))) {
    const [first] = alike;
    if (hazard === undefined || first === undefined) continue;
    const isHabit = hazard === "schemeless" && !SCHEME_AND_AUTHORITY.test(metadata.location);
    yield {
      at: { file: metadataFile, path: ["location"] },
      key: hazard,
      related: chainTo(first.site),
      ...(isHabit && { severity: "info" }),
      message: `The path ${plain(first.path)} ${HAZARDS[hazard]}${likewise(alike.length, "path")}`,
    };
  }
}
