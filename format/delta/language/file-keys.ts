// The actions that name files: `add`, `remove`, `cdc` and `sidecar`.
import { bytesText, countText } from "../../base/display";
import type { JsonNode } from "../../codec/json/node";
import { bullets, code, paragraphs } from "../../common/language/markdown";
import type { Link, DescribedValue, Descriptor } from "../../common/language/language";
import {
  filePath,
  flag,
  integerAt,
  isDataFile,
  localFile,
  map,
  number,
  record,
  size,
  text,
  textAt,
  time,
  notOffered,
} from "../../common/language/descriptors";
import { LOG_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import { resolveLogPath } from "../log/actions";
import { vectorLocation } from "../scan/vectors";
import { logDocument } from "../views/documents";
import { PARTITION_VALUES, STATISTICS } from "./column-keys";
import { type Facts, addBefore } from "./facts";

const VACUUMED = "VACUUM deletes the files that the table no longer uses.";

/** Outside a table, a relative path stays relative, and so gets no link. */
const NO_ROOT = ".";

function dataPath(meaning: string, isDefinition: boolean): Descriptor<Facts> {
  return {
    ...filePath<Facts>(meaning, VACUUMED, (path, { facts }) => {
      const location = localFile(resolveLogPath(facts.root ?? NO_ROOT, path));
      return location === undefined
        ? location
        : { location, isData: isDataFile(location) || !location.includes(".", location.lastIndexOf("/")) };
    }),
    occurrence: ({ node }) =>
      node.kind === "string" ? { symbol: `file ${node.text}`, span: node, isDefinition } : undefined,
  };
}

/** A file of the log itself, named relative to `folder` in it. */
export function logLink({ root }: Facts, path: string, ...folder: readonly string[]): Link | undefined {
  const location = root && localFile(resolveLogPath(joinLocation(root, LOG_FOLDER, ...folder), path));
  if (root === undefined || !location) return undefined;
  return {
    location,
    view: location.endsWith(".parquet") ? { table: root, ...logDocument(location) } : undefined,
  };
}

export const CLEANED = "Log clean-up deletes old checkpoints.";

function vectorFile(descriptor: JsonNode | undefined, { root = NO_ROOT }: Facts): string | undefined {
  const [storageType = "", pathOrInlineDv = ""] = ["storageType", "pathOrInlineDv"].map((key) =>
    textAt(descriptor, key),
  );
  const vector = { storageType, pathOrInlineDv, sizeInBytes: 0, cardinality: 0 };
  try {
    return vectorLocation(root, { vector, location: "", vectorId: "", sizeBytes: 0, native: {} });
  } catch {
    // The linter reports a descriptor that cannot be decoded.
    return undefined;
  }
}

function vectorHover({ node, facts }: DescribedValue<Facts>): string | undefined {
  const [rows, bytes, offset] = ["cardinality", "sizeInBytes", "offset"].map((key) => integerAt(node, key));
  if (rows === undefined) return undefined;
  const file = vectorFile(node, facts);
  return paragraphs(
    `**Deletion vector** · hides ${countText(rows, "row")}`,
    bullets({
      Stored: textAt(node, "storageType") === "i" ? "in the log itself" : file && code(file),
      Offset: offset?.toString(),
      Size: bytes === undefined ? bytes : bytesText(bytes),
    }),
  );
}

const VECTOR: Descriptor<Facts> = {
  ...record<Facts>(
    "The rows of the file that count as deleted. With the path, it identifies the file in the log.",
    {
      storageType: text("Where the vector is kept.", {
        u: "In a file under the table, named by a UUID.",
        i: "Inline, in the log itself.",
        p: "In a file at an absolute path.",
      }),
      pathOrInlineDv: filePath(
        "By `storageType`: a folder and a UUID in Z85, the vector itself in Z85, or a path.",
        VACUUMED,
        (_path, { parent, facts }) => {
          const location = localFile(vectorFile(parent?.node, facts));
          return location === undefined ? location : { location };
        },
      ),
      offset: number("Where the vector starts in its file, which may hold several."),
      sizeInBytes: size("The size of the vector, before any Z85 encoding."),
      cardinality: number("How many rows the vector hides."),
    },
  ),
  explain: vectorHover,
};

const FILE_KEYS = {
  partitionValues: PARTITION_VALUES,
  size: size("The size of the file."),
  dataChange: flag(
    "Whether rows changed. It is false when they only moved between files, and streams then skip the action.",
  ),
  tags: map("What engines note about the file."),
};

const DATA_FILE_KEYS = {
  ...FILE_KEYS,
  stats: STATISTICS,
  deletionVector: VECTOR,
  baseRowId: number("The row id of the file's first row. The others count on from it."),
  defaultRowCommitVersion: number(
    "The version that first added the file, which its rows have unless they store another.",
  ),
};

export const ADD = record<Facts>("Puts a data file into the table, or replaces the table's entry for it.", {
  path: dataPath("The data file: a URI, relative to the table's folder or absolute.", true),
  ...DATA_FILE_KEYS,
  modificationTime: time("When the file was written, in milliseconds since 1970."),
  clusteringProvider: text("The method by which the file's rows were clustered."),
  stats_parsed: notOffered({
    ...STATISTICS,
    meaning: "The file's statistics as typed columns, in a checkpoint.",
  }),
  partitionValues_parsed: notOffered({
    ...PARTITION_VALUES,
    meaning: "The partition values as typed columns, in a checkpoint.",
  }),
});

async function addOf(remove: JsonNode | undefined, facts: Facts): ReturnType<typeof addBefore> {
  const path = textAt(remove, "path");
  return path === undefined ? path : addBefore(facts, path);
}

export const REMOVE: Descriptor<Facts> = {
  ...record<Facts>("Takes a data file out of the table. It stays on disk, for time travel, until VACUUM.", {
    path: {
      ...dataPath("The data file, as its `add` named it.", false),
      definition: ({ parent, facts }) => addOf(parent?.node, facts),
    },
    deletionTimestamp: time(
      "When the file was removed, in milliseconds since 1970. VACUUM counts from this.",
    ),
    extendedFileMetadata: flag("Whether the action also has the file's partition values and size."),
    ...DATA_FILE_KEYS,
  }),
  definition: ({ node, facts }) => addOf(node, facts),
  async explain({ node, facts }) {
    const added = await addOf(node, facts);
    return added && `**Version ${added.version}** added this file.`;
  },
};

export const CDC = record<Facts>(
  "A file of the rows that this commit changed. The change data feed reads it in place of the adds and removes.",
  {
    path: dataPath("The change data file: a URI, relative to the table's folder or absolute.", true),
    ...FILE_KEYS,
    dataChange: flag("Always false, as the file is no part of the table's rows."),
  },
);

export const SIDECAR = record<Facts>(
  "A Parquet file that holds some of this checkpoint's `add` and `remove` actions.",
  {
    path: filePath("The sidecar, in `_delta_log/_sidecars`.", CLEANED, (path, { facts }) =>
      logLink(facts, path, "_sidecars"),
    ),
    sizeInBytes: size("The size of the sidecar."),
    modificationTime: time("When the sidecar was written, in milliseconds since 1970."),
    tags: map("What engines note about the sidecar."),
  },
);
