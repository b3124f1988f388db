// The fixes and wording that several rules share.
import { prependEdit, replaceEdit } from "../../../codec/json/edits";
import { type Located, longOf } from "../../../codec/json/node";
import type { Fix } from "../../../model/finding";
import type { DoubtedFix } from "../../../common/lint/apply-fixes";
import type { IcebergDocument } from "./document";
import { recordedIds } from "./history";

export const REFUSAL = "so engines refuse to load the table";

export function raiseFix(key: string, counter: Located<number | bigint>, value: number | bigint): Fix {
  return { title: `Raise "${key}" to ${value}`, changes: [replaceEdit(counter.span, value)] };
}

export function mainSnapshotId({ refs }: IcebergDocument): Located<bigint> | undefined {
  return refs.find(({ name }) => name === "main")?.snapshotId;
}

/** The snapshot that was last made current, as far as `snapshot-log` says. */
export function lastLoggedId({ root }: IcebergDocument): bigint | undefined {
  return recordedIds(root, "snapshot-log").at(-1)?.value;
}

/** Sets `current-snapshot-id` and the branch `main` together. */
export function makeCurrentFix(document: IcebergDocument, id: bigint): DoubtedFix {
  const { root, text } = document;
  const [current, main] = [root.members.get("current-snapshot-id"), mainSnapshotId(document)];
  const setsCurrent =
    current === undefined
      ? prependEdit(text, root, `"current-snapshot-id": ${id}`)
      : replaceEdit(current, id);
  const logged = lastLoggedId(document) ?? id;
  return {
    title: `Make snapshot ${id} current`,
    changes: [
      ...(longOf(current)?.value === id ? [] : [setsCurrent]),
      ...(main === undefined || main.value === id ? [] : [replaceEdit(main.span, id)]),
    ],
    warning:
      logged === id
        ? undefined
        : `The log names a later snapshot, ${logged}. What it changed will not be in the table.`,
    doubt: logged === id ? undefined : `The metadata has lost track of snapshot ${logged}.`,
  };
}
