import { ROLL_BACK, type Site, blaming, likewise, named } from "./walk/site";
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
    if (visit.kind === "damaged" && visit.aspect === "sequence" && visit.site.holder.rank !== "past") {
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
    } else if (visit.kind === "head") yield* fromTheFuture(visit);
  },
};

function invalid(site: Site, problem: string): Problem {
  return { ...blaming(site), message: `The ${named(site)} ${problem} ${ROLL_BACK}.` };
}

function* fromTheFuture({ site, snapshot, manifests, live }: Visit<"head">): Generator<Problem> {
  const isLate = ({ sequenceNumber }: { sequenceNumber: bigint }): boolean =>
    sequenceNumber > snapshot.sequenceNumber;
  const lateManifests = manifests
    .map((each) => ({ site: each.site, sequenceNumber: each.manifest.sequenceNumber }))
    .filter(isLate);
  // Entries inherit their manifest's number, so they are late whenever it is.
  const late = lateManifests.length > 0 ? lateManifests : live.filter(isLate);
  const [first] = late;
  if (first === undefined) return;
  yield {
    ...invalid(
      first.site,
      `has sequence number ${first.sequenceNumber}, above the ${snapshot.sequenceNumber} of ${site.holder.text}.${likewise(late.length, "file")} Deletes may then miss old rows, or remove new ones.`,
    ),
    at: site.at,
  };
}
