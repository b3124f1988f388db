import { replaceEdit } from "../../../codec/json/edits";
import { type Located, stringOf } from "../../../codec/json/node";
import { groupBy } from "../../../base/collections";
import type { Fix, Problem } from "../../../model/finding";
import type { IcebergDocument, IcebergRule } from "../document/document";
import { SNAPSHOT_RECORD_LISTS, type SnapshotEntry, recordedIds } from "../document/history";
import { lacksId } from "../document/listing";
import { snapshot, snapshots, table } from "../document/examples";

const EXACT = "4807526976123456789";
const ROUNDED = "4807526976123457000";
const listNamed = (id: string): string => `"manifest-list": "metadata/snap-${id}-1-a.avro"`;

export const snapshotIdRounded: IcebergRule = {
  code: "snapshot-id-rounded",
  severity: "error",
  explanation:
    "Snapshot ids have 64 bits, and JavaScript or an old `jq` rounds them to 53 when it rewrites a file. The " +
    "sign is two ids that should match, and differ as integers but are equal as doubles: a snapshot's id and " +
    "the one in its manifest list's name, or a reference that resolves to nothing and a listed snapshot. " +
    "The first is a warning while every reference resolves, as engines still read the table. Trailing zeros " +
    "alone prove nothing.",

  *check(document) {
    const { snapshots } = document;
    const blamed = new Set<SnapshotEntry>();
    const restoreFix = restoreFixer(document);
    for (const { reference, child } of references(document)) {
      if (child?.parent !== undefined || !lacksId(snapshots, reference.value)) continue;
      const target = snapshots.byRoundedId.get(Number(reference.value));
      if (!target?.id || target === child || blamed.has(target)) continue;
      if (couldBeRounded(target.id.value) && !couldBeRounded(reference.value)) {
        blamed.add(target);
        yield {
          ...rounded(target.id, reference.value, "a reference to it"),
          fix: restoreFix(target, reference.value),
        };
      } else {
        yield {
          ...rounded(reference, target.id.value, "the listed snapshot"),
          fix: restoreFix(target, target.id.value),
        };
      }
    }

    for (const entry of snapshots.items) {
      const { id } = entry;
      const named = blamed.has(entry) ? undefined : idInFileName(entry);
      if (!id || named === undefined || id.value === named || Number(id.value) !== Number(named)) continue;
      const harm = "The table still reads, but whatever recorded the exact id no longer finds this snapshot";
      yield {
        ...rounded(id, named, "the name of its manifest list", harm),
        severity: "warning",
        fix: restoreFix(entry, named),
      };
    }
  },

  cases: {
    "flags a rounded current id": table(2, `"current-snapshot-id": «${ROUNDED}»`, snapshots(snapshot(EXACT))),
    "warns of an id that its file name contradicts": table(
      2,
      `"current-snapshot-id": ${ROUNDED}`,
      snapshots(snapshot(`«warning:${ROUNDED}»`, listNamed(EXACT))),
    ),
    "flags a rounded ref, parent and log entry": table(
      2,
      `"refs": {"v1": {"snapshot-id": «${ROUNDED}»}}`,
      snapshots(snapshot(EXACT), snapshot(2, `"parent-snapshot-id": «${ROUNDED}»`)),
      `"snapshot-log": [{"snapshot-id": «${ROUNDED}»}]`,
    ),
    "flags a rounded snapshot once, and not its exact references": table(
      2,
      `"current-snapshot-id": 9007199254740993, "refs": {"main": {"snapshot-id": 9007199254740993}}`,
      snapshots(snapshot("«9007199254740992»")),
    ),
    "accepts trailing zeros": table(2, snapshots(snapshot(ROUNDED, listNamed(ROUNDED)))),
    "accepts a file named for another snapshot": table(2, snapshots(snapshot(EXACT, listNamed("12")))),
    "accepts two listed ids that round alike": table(
      2,
      `"current-snapshot-id": ${ROUNDED}`,
      snapshots(snapshot(ROUNDED), snapshot(EXACT)),
    ),
    "accepts an expired parent with the id before": table(
      2,
      snapshots(snapshot("9007199254740993", `"parent-snapshot-id": 9007199254740992`)),
    ),
  },
};

function rounded(
  { span, value }: Located<bigint>,
  other: bigint,
  where: string,
  harm = "Engines take them for different snapshots",
): Problem {
  return {
    span,
    message: `This id is ${value}, but ${where} has ${other}: a tool that reads numbers as doubles has rounded it. ${harm}. Restore the exact id.`,
  };
}

/** Returns a function that builds the fix: it restores the exact id in a snapshot and in every reference to it. */
function restoreFixer(document: IcebergDocument): (entry: SnapshotEntry, likely: bigint) => Fix | undefined {
  let alike: Map<number, { id: Located<bigint>; isListed: boolean }[]> | undefined;
  return (entry, likely) => {
    alike ??= groupBy(
      [
        ...document.snapshots.items.flatMap(({ id }) => (id ? [{ id, isListed: true }] : [])),
        ...Array.from(references(document), ({ reference }) => ({ id: reference, isListed: false })),
      ],
      ({ id }) => Number(id.value),
    );
    const named = idInFileName(entry);
    // A tool that rounds numbers leaves the digits in a file's name alone.
    const exact = named !== undefined && Number(named) === Number(likely) ? named : likely;
    const uses = alike.get(Number(exact)) ?? [];
    const others = uses.filter(({ id }) => id.value !== exact);
    const isAmbiguous =
      uses.filter(({ isListed }) => isListed).length > 1 ||
      others.some(({ id }) => !couldBeRounded(id.value));
    if (isAmbiguous) return undefined;
    return {
      title: `Restore the exact id ${exact}`,
      changes: others.map(({ id }) => replaceEdit(id.span, exact)),
    };
  };
}

function idInFileName({ node }: SnapshotEntry): bigint | undefined {
  const path = stringOf(node.members.get("manifest-list"))?.value ?? "";
  const digits = /(?:^|[/\\])snap-(\d{16,19})-[^/\\]*$/.exec(path)?.[1];
  return digits === undefined ? undefined : BigInt(digits);
}

/** A double is printed either exactly, or as its shortest digits padded with zeros. */
function couldBeRounded(id: bigint): boolean {
  return BigInt(Number(id)) === id || String(Number(id)) === String(id);
}

function* references(
  document: IcebergDocument,
): Generator<{ reference: Located<bigint>; child?: SnapshotEntry }> {
  const { root, currentSnapshotId, refs, snapshots } = document;
  if (currentSnapshotId) yield { reference: currentSnapshotId };
  for (const { snapshotId } of refs) if (snapshotId) yield { reference: snapshotId };
  for (const child of snapshots.items) if (child.parentId) yield { reference: child.parentId, child };
  for (const list of SNAPSHOT_RECORD_LISTS)
    for (const reference of recordedIds(root, list)) yield { reference };
}
