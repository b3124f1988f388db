// What the language features know about a log file, from its text and the few commits before it. Replaying the whole
// log is left to the table process.
import type { JsonNode } from "../../codec/json/node";
import { parseJsonLines } from "../../codec/json/tree";
import { decodeText } from "../../codec/text";
import type { Source, DocumentContext, Target } from "../../common/language/language";
import { memberOf, textAt } from "../../common/language/descriptors";
import { logFile } from "../log/listing";
import { type Schema, schemaIn } from "./columns";

const MAX_COMMITS = 200;
const MAX_BYTES = 8 * 1024 * 1024;

export interface Facts extends DocumentContext {
  readonly text: string;
  /** The schema in force: the document's own, or else the last one before it. */
  readonly schema: Schema | undefined;
}

/** The last version that a file of the log covers. */
export function versionOf(name: string): number | undefined {
  const digits = /^(?:\d{20}\.(?=\d{20}\.))?(\d{20})\./.exec(name)?.[1];
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : undefined;
}

/** From the file's own version backwards, until a commit is missing or enough has been read. */
async function* logBefore(
  { storage, root, name, file }: DocumentContext,
  suffixes: readonly ("crc" | "json")[],
): AsyncGenerator<Source & { version: number }> {
  const from = versionOf(name);
  if (root === undefined || from === undefined) return;
  let room = MAX_BYTES;
  for (let version = from; version >= Math.max(0, from - MAX_COMMITS); version--) {
    for (const suffix of suffixes) {
      const location = logFile(root, version, suffix);
      if (location === file) continue;
      let text: string | undefined;
      try {
        const info = await storage.stat(location);
        if (info !== undefined && info.size <= room) text = decodeText(await storage.read(location));
      } catch {
        // An unreadable file is treated as missing.
      }
      room -= text?.length ?? 0;
      if (text !== undefined) yield { location, text, version };
      // Stop at an unread commit, since it may have replaced anything that an earlier one says.
      else if (suffix === "json" && version < from) return;
    }
  }
}

/** The body of a commit's `metaData` action, or its copy in a checksum. */
export function metaDataAmong(roots: readonly JsonNode[]): JsonNode | undefined {
  return roots.map((root) => memberOf(root, "metaData") ?? memberOf(root, "metadata")).findLast(Boolean);
}

function rootsOf({ text }: Source): JsonNode[] {
  return parseJsonLines(text).map(({ root }) => root);
}

export async function schemaBefore(context: DocumentContext): Promise<Schema | undefined> {
  for await (const source of logBefore(context, ["crc", "json"])) {
    const metaData = source.text.includes('"schemaString"') ? metaDataAmong(rootsOf(source)) : undefined;
    if (metaData !== undefined) return { ...schemaIn(source.text, metaData), source };
  }
  return undefined;
}

/** The last `add` of a path before this file. */
export async function addBefore(
  facts: Facts,
  path: string,
): Promise<(Target & { version: number }) | undefined> {
  // Writers differ in whether they escape a slash, so the search is for the name alone.
  const name = path.slice(path.lastIndexOf("/") + 1);
  for await (const source of logBefore(facts, ["json"])) {
    if (!source.text.includes(name)) continue;
    const action = rootsOf(source).find((root) => textAt(root, "add", "path") === path);
    const span = memberOf(action, "add", "path");
    if (span !== undefined) return { span, source, version: source.version };
  }
  return undefined;
}
