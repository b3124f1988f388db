import { notFound } from "../../base/errors";
import { objectsOf } from "../../codec/json/node";
import { parseJsonTree } from "../../codec/json/tree";
import { rootValues } from "../../common/language/values";
import type {
  Comparison,
  Language,
  ParsedDocument,
  DocumentContext,
  VersionMark,
  View,
} from "../../common/language/language";
import { integerAt, memberOf, textAt } from "../../common/language/descriptors";
import { recovered } from "../../common/language/trees";
import { versionedFile } from "../../common/table-folder";
import { fileName, joinLocation, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { currentMetadataFiles } from "../folder/table-operations";
import { listVersionedFiles } from "../metadata/file-names";
import { metadataDocument } from "../views/documents";
import { type Facts, factsOf, storedFacts } from "./facts";
import { MANIFEST_VIEW } from "./manifest-keys";
import { METADATA, REST_REPLY } from "./metadata-keys";

function lastLogged({ root }: Facts): string | undefined {
  return textAt(objectsOf(memberOf(root, "metadata-log")).at(-1), "metadata-file");
}

function readMetadata({ storage, file, name }: DocumentContext, text: string): ParsedDocument {
  const facts = factsOf(storage, text, file);
  const { tree, root, snapshots } = facts;
  const marks = (): VersionMark[] =>
    [...snapshots]
      .map(([id, node]) => ({ id, span: node, ms: Number(integerAt(node, "timestamp-ms") ?? 0) }))
      .sort((left, right) => left.ms - right.ms);
  return {
    text,
    trees: [tree],
    roots: rootValues([tree], root === undefined || root === tree.root ? METADATA : REST_REPLY, facts),
    versions: () => Promise.resolve(marks()),
    hasPrevious: lastLogged(facts) !== undefined || (versionedFile(name)?.version ?? 0) > 1,
  };
}

/** If the metadata cannot be read, a decoded manifest still gets the hovers of its keys. */
async function factsBehind(storage: Storage, { table, kind }: View): Promise<Facts> {
  try {
    const isFile = (await storage.stat(table)) !== undefined;
    const [file = table] = isFile ? [table] : await currentMetadataFiles(storage, table);
    return { ...(await storedFacts(storage, file)), table, snapshotId: kind.split(":")[1] };
  } catch {
    return factsOf(storage, "", undefined);
  }
}

/** Prefers `metadata-log`, because failed commits leave several files with the same version number. */
async function previousFile(storage: Storage, file: string): Promise<string> {
  const [folder, name] = [parentLocation(file), fileName(file)];
  const facts = await storedFacts(storage, file);
  const logged = lastLogged(facts);
  const version = versionedFile(name)?.version ?? 0;
  const candidates =
    logged === undefined
      ? (await listVersionedFiles(storage, folder))
          .filter((other) => other.version === version - 1)
          .map((other) => joinLocation(folder, other.name))
      : [joinLocation(folder, fileName(logged)), facts.resolve(logged)];
  for (const candidate of candidates)
    if (candidate !== undefined && candidate !== file && (await storage.stat(candidate))) return candidate;
  if (logged === undefined && version <= 1)
    throw notFound(
      `${name} is the first version of its table.`,
      "There is nothing before it to compare it with.",
    );
  throw notFound(
    `The version before ${name}${logged === undefined ? "" : `, ${fileName(logged)},`} has been deleted, or was not copied here.`,
    "Writers delete old versions when write.metadata.delete-after-commit.enabled is true. Compare a later one.",
  );
}

export const icebergLanguage: Language = {
  isLines: false,

  open(context) {
    const { storage, view } = context;
    if (view === undefined || view.kind === "metadata")
      return (text) => Promise.resolve(readMetadata(context, text));
    const facts = factsBehind(storage, view);
    return async (text) => {
      const trees = recovered(text, [parseJsonTree(text)]);
      const roots = rootValues(trees, MANIFEST_VIEW, await facts);
      return { text, trees, roots, versions: () => Promise.resolve([]), hasPrevious: false };
    };
  },

  viewOf: (file, root) => ({ table: root, ...metadataDocument(file) }),

  async comparison(storage, file): Promise<Comparison> {
    const previous = await previousFile(storage, file);
    // Both are read by way of the earlier file, because the later one may be the one that is damaged.
    const [before, after] = [this.viewOf(previous, previous), this.viewOf(file, previous)];
    const label = (location: string): string =>
      fileName(location).replace(/(-[0-9a-f-]{36})?(\.gz)?\.metadata\.json(\.gz)?$/i, "");
    const table = fileName(parentLocation(parentLocation(file)));
    return { before, after, title: `${table}: ${label(previous)} ↔ ${label(file)}` };
  },
};
