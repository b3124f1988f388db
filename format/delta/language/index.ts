import { parseJsonLines } from "../../codec/json/tree";
import { notFound } from "../../base/errors";
import { rootValues } from "../../common/language/values";
import type { Language, DocumentContext, Descriptor, VersionMark } from "../../common/language/language";
import { recovered } from "../../common/language/trees";
import { fileName } from "../../storage/location";
import { listLog, logFile } from "../log/listing";
import { logDocument } from "../views/documents";
import { type Schema, schemaIn } from "./columns";
import { ACTION, CHECKSUM, LAST_CHECKPOINT } from "./log-keys";
import { type Facts, metaDataAmong, schemaBefore, versionOf } from "./facts";

/** A commit or a checksum, of which each version has one. */
const VERSIONED = /^\d{20}\.(json|crc)$/;

function descriptorOf(name: string): Descriptor<Facts> {
  if (name === "_last_checkpoint") return LAST_CHECKPOINT;
  return name.endsWith(".crc") ? CHECKSUM : ACTION;
}

/** The file's version, if the log still has what it takes to rebuild it. */
async function versionsOf({ storage, root, name, file }: DocumentContext): Promise<VersionMark[]> {
  const version = versionOf(name);
  if (root === undefined || version === undefined || file !== logFile(root, version, "json")) return [];
  const log = await listLog(storage, root).catch(() => undefined);
  if (log === undefined) return [];
  const { commits, checkpoints, latest } = log;
  const base = checkpoints.find((checkpoint) => checkpoint.version <= version)?.version ?? -1;
  const isWhole = commits.filter((commit) => commit > base && commit <= version).length === version - base;
  return isWhole ? [{ id: String(version), span: { start: 0, end: 0 }, isCurrent: version === latest }] : [];
}

export const deltaLanguage: Language = {
  isLines: true,

  open(context) {
    const { name } = context;
    let earlier: Promise<Schema | undefined> | undefined;
    return async (text) => {
      const trees = recovered(text, parseJsonLines(text));
      const own = metaDataAmong(trees.map(({ root }) => root));
      const schema = own === undefined ? await (earlier ??= schemaBefore(context)) : schemaIn(text, own);
      return {
        text,
        trees,
        roots: rootValues(trees, descriptorOf(name), { ...context, text, schema }),
        versions: () => versionsOf(context),
        hasPrevious: VERSIONED.test(name) && versionOf(name) !== 0,
      };
    };
  },

  viewOf: (file, root) => ({ table: root, ...logDocument(file) }),

  async comparison(storage, file, root) {
    const name = fileName(file);
    const [version, suffix] = [versionOf(name), name.endsWith(".crc") ? "crc" : "json"] as const;
    if (root === undefined || version === undefined || !VERSIONED.test(name))
      throw notFound(
        `${name} is not a commit or a checksum in a table's log.`,
        "Open one of those to compare it.",
      );
    if (version === 0)
      throw notFound(
        `${name} is the first version of its table.`,
        "There is nothing before it to compare it with.",
      );
    const previous = logFile(root, version - 1, suffix);
    if ((await storage.stat(previous)) === undefined) {
      throw notFound(
        `The version before ${name}, ${fileName(previous)}, ${suffix === "crc" ? "was never written or " : ""}has been deleted.`,
        "Log clean-up deletes the files of old versions. Compare a later one.",
      );
    }
    const title = `${fileName(root)}: ${suffix === "crc" ? "checksum" : "version"} ${version - 1} ↔ ${version}`;
    return { before: this.viewOf(previous, root), after: this.viewOf(file, root), title };
  },
};
