import { ROLL_BACK, type Site, fileText, locatedAt, moreCasesText } from "./walk/site";
import type { IcebergTableRule, Problem, Visit } from "./walk/visit";

export const entrySequenceInvalid: IcebergTableRule = {
  code: "entry-sequence-invalid",
  severity: "error",
  depth: "files",
  explanation:
    "Sequence numbers decide which deletes apply to which rows. An existing entry must state its own, unless " +
    "its manifest's is 0. No manifest or live entry may be numbered above its snapshot, and no live entry below " +
    "its manifest's `min_sequence_number`. A compacted file may be older than the snapshot that added it.",

  *check(visit) {
    if (visit.kind === "damaged" && visit.aspect === "sequence" && visit.site.owner.kind !== "past") {
      yield invalid(
        visit.site,
        "has an existing entry with no sequence number. Engines fail on it, or apply the wrong deletes.",
      );
    } else if (visit.kind === "manifest") {
      const { minSequenceNumber } = visit.manifest;
      const older = visit.live.find(({ sequenceNumber }) => sequenceNumber < minSequenceNumber);
      if (older === undefined) return;
      yield invalid(
        visit.site,
        `is listed with min_sequence_number ${minSequenceNumber}, but has a live entry numbered ${older.sequenceNumber}. A commit may drop deletes that still apply, which brings rows back.`,
      );
    } else if (visit.kind === "head") yield* newerThanSnapshot(visit);
  },
};

function invalid(site: Site, problem: string): Problem {
  return { ...locatedAt(site), message: `The ${fileText(site)} ${problem} ${ROLL_BACK}.` };
}

function* newerThanSnapshot({ site, snapshot, manifests, live }: Visit<"head">): Generator<Problem> {
  const isNewer = ({ sequenceNumber }: { sequenceNumber: bigint }): boolean =>
    sequenceNumber > snapshot.sequenceNumber;
  const newerManifests = manifests
    .map((each) => ({ site: each.site, sequenceNumber: each.manifest.sequenceNumber }))
    .filter(isNewer);
  // Entries inherit their manifest's number, so report the manifest and not each of its entries.
  const newer = newerManifests.length > 0 ? newerManifests : live.filter(isNewer);
  const [first] = newer;
  if (first === undefined) return;
  yield {
    ...invalid(
      first.site,
      `has sequence number ${first.sequenceNumber}, above the ${snapshot.sequenceNumber} of ${site.owner.text}.${moreCasesText(newer.length, "file")} Deletes may then miss old rows, or remove new ones.`,
    ),
    at: site.at,
  };
}
