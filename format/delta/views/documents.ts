// Commits, checkpoints and checksums as formatted JSON, one object for each action.
import { type JsonObject, isObject, printJson } from "../../base/json";
import { countText } from "../../base/display";
import type { DocumentRef, TableDocument } from "../../model/outline";
import type { Storage } from "../../storage/storage";
import { readActions } from "../log/replay";
import { readableAction } from "../commit/plans";

/** An editor stops colouring a document at 20 MB, which this many actions stay under. */
const MAX_ACTIONS = 2000;

export function logDocument(location: string): DocumentRef {
  return { kind: "log", location };
}

function readable(action: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(action).map(([kind, body]) => [kind, isObject(body) ? readableAction(body) : body]),
  );
}

export async function renderDocument(storage: Storage, { location }: DocumentRef): Promise<TableDocument> {
  const actions = await readActions(storage, location);
  // When a long checkpoint is cut short, the few actions that are not files go first, so that they are shown.
  const isFile = (action: JsonObject): boolean => "add" in action || "remove" in action;
  const ordered =
    actions.length > MAX_ACTIONS
      ? actions.toSorted((left, right) => Number(isFile(left)) - Number(isFile(right)))
      : actions;
  const hidden = actions.length - MAX_ACTIONS;
  const note =
    hidden > 0 ? [{ note: `${countText(hidden, "more action")} not shown. The tree has them all.` }] : [];
  const objects = [...note, ...ordered.slice(0, MAX_ACTIONS).map(readable)];
  return { text: objects.map((object) => `${printJson(object, 2)}\n`).join(""), language: "delta-log" };
}
