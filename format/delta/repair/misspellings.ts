// Corrects a misspelt type or column mapping mode in the table's current `metaData`, which loses nothing.
import { unlessMalformed } from "../../base/errors";
import { type JsonObject, isObject, printJson } from "../../base/json";
import { type JsonNode, stringOf } from "../../codec/json/node";
import { parseJsonTree } from "../../codec/json/tree";
import { type RuleFix, applyFixes } from "../../common/lint/apply-fixes";
import { certainSpelling, correctionFix } from "../../common/lint/corrections";
import { unlessDamaged } from "../../common/repair/repair";
import type { Storage } from "../../storage/storage";
import { MAPPING_MODE } from "../constraints/definition";
import { type Action, actionsOf, parseActions } from "../log/actions";
import { logFile } from "../log/listing";
import { supports } from "../log/protocol";
import { type Log, type Snapshot, replay } from "../log/replay";
import { PHYSICAL_NAME } from "../log/schema";
import { columnMappingInvalid } from "../rules/delta-column-mapping-invalid";
import { schemaInvalid } from "../rules/delta-schema-invalid";
import { misspeltType } from "../rules/document/corrections";
import { memberOf } from "../rules/document/document";
import { partsOf } from "../rules/document/schema";

const MAPPING_MODES = ["none", "name", "id"];

interface CorrectedMetadata {
  /** The commit that holds the current `metaData`, and that action as it is stored. */
  readonly file: string;
  readonly stored: JsonObject;
  readonly fixes: readonly RuleFix[];
  /** Reads the commit as if it had been written correctly. */
  readonly storage: Storage;
}

/** Each type of a schema, by a key that is the same in the table's other versions. */
function typesByPlace(schema: string): Map<string, JsonNode> {
  const { structs, types } = partsOf(parseJsonTree(schema).root);
  const physicalNames = new Map(
    structs.flat().map(({ name, metadata }) => [name, stringOf(memberOf(metadata, PHYSICAL_NAME))?.value]),
  );
  const counts = new Map<string, number>();
  return new Map(
    types.map(({ node, column }) => {
      // A list or a map has several types under one column's name.
      const index = counts.get(column) ?? 0;
      counts.set(column, index + 1);
      return [JSON.stringify([column, physicalNames.get(column), index]), node];
    }),
  );
}

/** `unchanged` is a version in which each column certainly had the type that it has now. */
function typeFixes(schema: string, unchanged: Snapshot | undefined): RuleFix[] {
  const { schemaString } = unchanged?.metadata.native ?? {};
  const before = typeof schemaString === "string" ? typesByPlace(schemaString) : undefined;
  return [...typesByPlace(schema)].flatMap(([place, node]) => {
    const misspelt = misspeltType(node);
    const earlier = node.kind === "string" ? stringOf(before?.get(place))?.value : undefined;
    const fix = misspelt && correctionFix(misspelt.written, earlier ?? misspelt.spelled);
    return fix === undefined ? [] : [{ ...fix, rule: schemaInvalid.code }];
  });
}

/** The fixes are to the mode as a JSON string. */
function modeFixes(json: string): RuleFix[] {
  const written = stringOf(parseJsonTree(json).root);
  if (written === undefined || MAPPING_MODES.includes(written.value.toLowerCase())) return [];
  const fix = correctionFix(written, certainSpelling(written.value, MAPPING_MODES));
  return fix === undefined ? [] : [{ ...fix, rule: columnMappingInvalid.code }];
}

/** Undefined if the newest `metaData` is in a checkpoint, or behind a commit that cannot be read. */
async function newestMetadataCommit(
  { storage, root, listing }: Log,
  signal: AbortSignal,
): Promise<{ version: number; actions: Action[] } | undefined> {
  for (let version = listing.latest; version > (listing.checkpoints[0]?.version ?? -1); version--) {
    signal.throwIfAborted();
    const file = logFile(root, version, "json");
    const bytes = await storage.read(file).catch(unlessDamaged);
    const actions = bytes && unlessMalformed(() => parseActions(bytes, file));
    if (actions === undefined) return undefined;
    if (actionsOf(actions, "metaData").length > 0) return { version, actions };
  }
  return undefined;
}

/** A commit can change a column's type only by widening it, or by replacing the table's files. */
async function withSameTypes(log: Log, version: number, actions: Action[]): Promise<Snapshot | undefined> {
  if (version === 0 || ["remove", "protocol"].some((kind) => actionsOf(actions, kind).length > 0))
    return undefined;
  const before = await replay(log, version - 1).catch(unlessDamaged);
  return before && before.files.size > 0 && !supports(before.protocol, "typeWidening") ? before : undefined;
}

/** Undefined if the table loads as it is, or has nothing wanted to correct. */
export async function correctMetadata(
  log: Log,
  isWanted: (fix: RuleFix) => boolean,
  signal: AbortSignal,
): Promise<CorrectedMetadata | undefined> {
  if ((await replay(log, log.listing.latest).catch(unlessDamaged)) !== undefined) return undefined;
  const commit = await newestMetadataCommit(log, signal);
  const [stored, rival] = actionsOf(commit?.actions ?? [], "metaData");
  if (commit === undefined || typeof stored?.schemaString !== "string" || rival !== undefined)
    return undefined;

  const unchanged = await withSameTypes(log, commit.version, commit.actions);
  const schema = applyFixes(stored.schemaString, (text) => typeFixes(text, unchanged).filter(isWanted));
  const settings = isObject(stored.configuration) ? stored.configuration : {};
  const mode = applyFixes(printJson(settings[MAPPING_MODE] ?? null), (text) =>
    modeFixes(text).filter(isWanted),
  );
  const fixes = [...schema.fixes, ...mode.fixes];
  if (fixes.length === 0) return undefined;

  const configuration = { ...settings, [MAPPING_MODE]: mode.text.slice(1, -1) };
  const metaData = { ...stored, schemaString: schema.text, ...(mode.fixes.length > 0 && { configuration }) };
  const lines = commit.actions.map((each) =>
    printJson(each.metaData === stored ? { ...each, metaData } : each),
  );
  const file = logFile(log.root, commit.version, "json");
  const read: Storage["read"] = (location) =>
    location === file ? Promise.resolve(Buffer.from(lines.join("\n"))) : log.storage.read(location);
  return { file, stored, fixes, storage: { ...log.storage, read } };
}
