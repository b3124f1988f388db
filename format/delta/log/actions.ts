// The actions of the log. Each keeps the JSON that it came from, so that members unknown to us are written back.
import {
  type Json,
  type JsonObject,
  asArray,
  asInt,
  asObject,
  asString,
  asStringMap,
  isObject,
  optional,
  parseJson,
  required,
} from "../../base/json";
import { decodeText } from "../../codec/text";
import { DecodeError, corrupt, decoding, problemOf } from "../../base/errors";
import { sumOf } from "../../base/collections";
import { type Field, byName } from "../../model/schema";
import { joinLocation, normalizeLocation } from "../../storage/location";
import { type Protocol, supports } from "./protocol";
import { type MappingMode, parseSchema } from "./schema";
import { type FeatureWithProperty, TABLE_FEATURES } from "./table-features";

/** One line of a commit, such as `{"add": {…}}`. */
export type Action = JsonObject;

export interface VectorDescriptor {
  readonly storageType: string;
  readonly pathOrInlineDv: string;
  readonly offset?: number;
  readonly sizeInBytes: number;
  readonly cardinality: number;
}

/** An `add`, `remove` or `cdc` action. */
export interface LogFile {
  readonly location: string;
  /** With the location, this identifies a logical file. Empty when there is no deletion vector. */
  readonly vectorId: string;
  readonly vector?: VectorDescriptor;
  readonly sizeBytes: number;
  /** The action. For a file from a checkpoint it is a getter: slow, and left out by a spread. See `memberOf`. */
  readonly native: JsonObject;
  member?(name: string): Json | undefined;
}

/** One member of the action, without building the rest. */
export function memberOf(file: LogFile, name: string): Json | undefined {
  return file.member === undefined ? file.native[name] : file.member(name);
}

export interface TableMetadata {
  readonly native: JsonObject;
  readonly fields: readonly Field[];
  readonly partitionFields: readonly Field[];
  readonly configuration: ReadonlyMap<string, string>;
  readonly mapping: MappingMode;
  /** The zone of the partition values that give none, if the session has set one. The log does not record it. */
  readonly timeZone?: string;
}

/** Log paths are URIs: decoded exactly once, and `+` is only a plus. A stray `%` stands for itself. */
export function decodeLogPath(path: string): string {
  return path.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll("%", ""), "hex").toString("utf8"),
  );
}

export function isAbsoluteLogPath(path: string): boolean {
  return /^([a-z][a-z0-9+.-]*:)?\//i.test(path);
}

export function resolveLogPath(folder: string, path: string): string {
  // A fast path for plain relative paths, which are nearly all of what may be a million.
  if (!path.startsWith("/") && !path.includes(":") && !path.includes("%") && !folder.endsWith("/"))
    return `${folder}/${path}`;
  const decoded = decodeLogPath(path);
  return isAbsoluteLogPath(path) ? normalizeLocation(decoded) : joinLocation(folder, decoded);
}

export function logFileFrom(root: string, native: JsonObject): LogFile {
  const stored = optional(native, "deletionVector", asObject);
  const vector = stored && {
    storageType: required(stored, "storageType", asString),
    pathOrInlineDv: required(stored, "pathOrInlineDv", asString),
    offset: optional(stored, "offset", asInt),
    sizeInBytes: required(stored, "sizeInBytes", asInt),
    cardinality: required(stored, "cardinality", asInt),
  };
  return {
    location: resolveLogPath(root, required(native, "path", asString)),
    vectorId:
      vector === undefined ? "" : `${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? ""}`,
    vector,
    sizeBytes: optional(native, "size", asInt) ?? 0,
    native,
  };
}

/** The files of the `add`, `remove` or `cdc` actions. */
export function filesOf(root: string, actions: readonly Action[], kind: string): LogFile[] {
  return actionsOf(actions, kind).map((native) => logFileFrom(root, native));
}

export function bytesOf(files: readonly { readonly sizeBytes: number }[]): number {
  return sumOf(files, ({ sizeBytes }) => sizeBytes);
}

/** Identifies a logical file. */
export function fileKey({ location, vectorId }: LogFile): string {
  return `${location}\0${vectorId}`;
}

/** Whether `files`, which are by location, have this file with the same deletion vector. */
export function hasFile(files: ReadonlyMap<string, LogFile> | undefined, file: LogFile): boolean {
  return files?.get(file.location)?.vectorId === file.vectorId;
}

export function fileFormatOf({ format }: JsonObject): string {
  return isObject(format) && typeof format.provider === "string" ? format.provider : "parquet";
}

export function metadataFrom(native: JsonObject, protocol: Protocol): TableMetadata {
  const configuration = optional(native, "configuration", asStringMap) ?? new Map<string, string>();
  const mode = configuration.get(TABLE_FEATURES.columnMapping.property)?.toLowerCase() ?? "none";
  const mapping = protocol.readerFeatures.includes("columnMapping") ? mode : "none";
  if (mapping !== "none" && mapping !== "name" && mapping !== "id")
    throw new DecodeError(`the column mapping mode is ${mapping}`);
  const fields = parseSchema(required(native, "schemaString", asString), mapping);
  const partitionFields = (optional(native, "partitionColumns", asArray) ?? []).map((json) => {
    const name = asString(json, "a partition column");
    const field = byName(fields, name);
    if (field === undefined) throw new DecodeError(`the partition column ${name} is not in the schema`);
    return field;
  });
  return { native, fields, partitionFields, configuration, mapping };
}

export function isEnabled({ configuration }: Pick<TableMetadata, "configuration">, key: string): boolean {
  return configuration.get(key)?.toLowerCase() === "true";
}

/** For a feature that a boolean property turns on: whether the protocol supports it and that property is true. */
export function isActive(
  {
    protocol,
    metadata,
  }: { readonly protocol: Protocol; readonly metadata: Pick<TableMetadata, "configuration"> },
  feature: FeatureWithProperty,
): boolean {
  return supports(protocol, feature) && isEnabled(metadata, TABLE_FEATURES[feature].property);
}

/** The bodies of the actions of one kind. */
export function actionsOf(actions: readonly Action[], kind: string): JsonObject[] {
  return actions.map((action) => action[kind]).filter(isObject);
}

export function parseActions(bytes: Uint8Array, location: string): Action[] {
  const lines = decoding(location, () => decodeText(bytes)).split("\n");
  const actions = lines.flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : [asObject(parseJson(line), "it")];
    } catch (error) {
      throw corrupt(location, `line ${index + 1} is not an action (${problemOf(error, location)})`, error);
    }
  });
  // An interrupted copy leaves an empty file, which must not be read as a commit that changed nothing.
  if (actions.length === 0) throw corrupt(location, "it is empty");
  return actions;
}
