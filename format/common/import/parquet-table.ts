// parquet.`path` in a query: one Parquet file, or a folder of them, read as Spark reads it.
import { listText } from "../../base/display";
import { type TableError, notFound, present, unsupported } from "../../base/errors";
import { mightMatch, rangeOfValue } from "../../model/pruning";
import type { Scan, ScanFile } from "../../model/scan";
import {
  type Field,
  type LeafType,
  NO_FIELD_ID,
  type Scalar,
  byName,
  childrenOf,
  mapChildren,
  optionalField,
} from "../../model/schema";
import { parseScalar } from "../../model/value";
import type { QueryTable } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { withFreshIds } from "../schema/edits";
import { inspectColumns } from "../views";
import { readForeignFile } from "./foreign-file";
import { type FoundFile, folderValue, listParquetFolder } from "./parquet-folder";

const USE_FUNCTION = "Read local files with read_parquet, in the duckdb dialect.";

/** The types that Spark tries for a folder's value, in its order. Those without a type here are refused. */
const FOLDER_TYPES: readonly (readonly [RegExp, LeafType["kind"] | undefined])[] = [
  [/^[+-]?\d+$/, "int"],
  [/^[+-]?\d+$/, "long"],
  // A decimal with no fraction, which takes a precision from its digits.
  [/^[+-]?(\d+\.?|\d*\.?\d+e\+?\d+)$/i, undefined],
  [/^[+-]?(\d+\.\d+|\.\d+)$/, "double"],
  [/^\s*[+-]?(NaN|Infinity|0x.*p.*|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?[df]?)\s*$/i, undefined],
  [/^\d{4}-\d\d-\d\d$/, "date"],
  // Times, of which some depend on the session's zone.
  [/^(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d(\.\d+)?$/, undefined],
];

function folderKind(text: string): LeafType["kind"] | undefined {
  const found = FOLDER_TYPES.find(
    ([pattern, kind]) =>
      pattern.test(text) && (!kind || parseScalar({ kind } as LeafType, text) !== undefined),
  );
  return found === undefined ? "string" : found[1];
}

function folderType(name: string, texts: readonly string[]): LeafType {
  const kinds = new Set(texts.map(folderKind));
  if (kinds.has("string") || kinds.size === 0) return { kind: "string" };
  if (kinds.has("long") || kinds.has("double")) kinds.delete("int");
  const [kind] = kinds;
  if (kinds.size === 1 && kind !== undefined) return { kind } as LeafType;
  throw unsupported(
    `Lakescope does not infer the type that Spark gives ${name} from folders such as ${name}=${texts[0] ?? ""}.`,
    USE_FUNCTION,
  );
}

/** Spark would fail on folders that disagree, or leave some of the files out. */
function partitionFields(files: readonly FoundFile[]): Field[] {
  const names = files[0]?.partition.map(({ name }) => name) ?? [];
  const stray = files.find(
    ({ path, partition }) =>
      path.length !== names.length + 1 || names.some((name, at) => partition[at]?.name !== name),
  );
  if (stray !== undefined) {
    throw unsupported(
      `${stray.location} is not ${names.length === 0 ? "directly in the folder" : `under the same name=value folders as the other files (${listText(names)})`}.`,
      `Name one folder whose files are laid out alike. ${USE_FUNCTION}`,
    );
  }
  const textsAt = (at: number): string[] => [
    ...new Set(files.flatMap(({ partition }) => partition[at]?.text || [])),
  ];
  return names.map((name, at) => optionalField(name, folderType(name, textsAt(at))));
}

function identifiedByName(stored: Field, wanted: Field | undefined): Field {
  if (wanted === undefined) return { ...stored, id: NO_FIELD_ID };
  const [own, others] = [childrenOf(stored.type), childrenOf(wanted.type)];
  const type = mapChildren(stored.type, (child) =>
    identifiedByName(
      child,
      stored.type.kind === "struct" ? byName(others, child.name) : others[own.indexOf(child)],
    ),
  );
  return { ...stored, id: wanted.id, type };
}

async function filesAt(storage: Storage, location: string, signal: AbortSignal): Promise<FoundFile[]> {
  const info = await storage.stat(location);
  if (info !== undefined) return [{ ...info, location, path: [location], partition: [] }];
  if (/[*?{[]/.test(location) && (await storage.list(location)).length === 0)
    throw unsupported(`A pattern such as ${location} is not supported after parquet.`, USE_FUNCTION);
  return listParquetFolder(storage, location, signal);
}

/** As in Spark, the first file gives the columns, and a folder's value replaces a column of the same name. */
async function scanOf(storage: Storage, location: string, signal: AbortSignal): Promise<Scan> {
  const files = (await filesAt(storage, location, signal)).sort((a, b) => (a.location < b.location ? -1 : 1));
  const partitioning = partitionFields(files);
  const { fields: stored } = await readForeignFile({ ...present(files[0], "a file"), storage });
  let lastId = 0;
  const fields = withFreshIds(
    [
      ...stored.map((field) => byName(partitioning, field.name) ?? { ...field, required: false }),
      ...partitioning.filter(({ name }) => byName(stored, name) === undefined),
    ],
    () => ++lastId,
  );
  const folderFields = partitioning.map(({ name }) => present(byName(fields, name), "a partition column"));
  const dataFields = fields.filter((field) => !folderFields.includes(field));
  return {
    storage,
    fields,
    fileCount: files.length,
    identify: (found) => found.map((field) => identifiedByName(field, byName(dataFields, field.name))),
    // eslint-disable-next-line @typescript-eslint/require-await -- The files are listed already.
    async *files(filter): AsyncIterable<ScanFile> {
      for (const file of files) {
        const constants = new Map<number, Scalar | null>(
          folderFields.map((field, at) => [
            field.id,
            folderValue(file, field, file.partition[at]?.text || null),
          ]),
        );
        if (
          !mightMatch(filter, (id) =>
            constants.has(id) ? rangeOfValue(constants.get(id) ?? null) : undefined,
          )
        )
          continue;
        yield {
          ...{
            location: file.location,
            recordedPath: file.location,
            format: "parquet",
            followsCalendar: true,
          },
          ...{ constants, sequenceNumber: 0n, partitionKey: "", positionDeletes: [], equalityDeletes: [] },
        };
      }
    },
  };
}

/** The files are listed once, so that a statement sees the same ones however often it names them. */
export function parquetTable(storage: Storage, location: string): QueryTable {
  let scan: Promise<Scan> | undefined;
  const noHistory = (): TableError =>
    unsupported(`${location} is plain Parquet, which has no versions.`, "Read it as it is now.");
  const stateAt: QueryTable["stateAt"] = (at, signal) =>
    at === undefined ? (scan ??= scanOf(storage, location, signal)) : Promise.reject(noHistory());
  return {
    format: "parquet",
    location,
    commitFolder: location,
    stateAt,
    changes: () => Promise.reject(noHistory()),
    async inspect(name, signal) {
      if (name === "columns") return inspectColumns((await stateAt(undefined, signal)).fields);
      throw notFound(`${location} is plain Parquet, which has no ${name}.`, "DESCRIBE gives its columns.");
    },
  };
}
