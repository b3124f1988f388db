// What is wrong with a connection's settings, in words. No value is ever quoted, since it may be a secret.
import { z } from "zod";
import { listText } from "../../format/base/display";
import type { Refusal } from "../../format/base/errors";
import { nearest } from "../../format/base/spelling";
import { correctionOf } from "../../format/catalogs/errors";
import { catalogOfType } from "../../format/catalogs/registry/catalogs";
import type { ConnectionSettings } from "../../format/storage/connection/connection";
import { correctedAddress } from "../../format/storage/connection/address";
import { SECRET_NAME } from "../../format/storage/connection/secret-variables";
import { NO_HIVE } from "./definition";
import { CONNECTION_NAME, connectionSchemas, connectionTypes } from "./schema";
import { secretNames } from "./secrets";

interface Fault extends Omit<Refusal, "message"> {
  /** A clause that names the key. */
  readonly cause: string;
  /** The keys that lead from the connection to the fault. */
  readonly path: readonly string[];
}

const AS_SECRET = "Give secrets to Edit Connection in the editor, or in variables: see docs/connections.md.";
const SEE_TYPES = "docs/connections.md shows each type of connection.";

/** The keys of the section at `path`. A key that is not a section has none. */
function keysAt(schema: unknown, [first, ...rest]: readonly string[]): string[] {
  const inner: unknown = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  if (!(inner instanceof z.ZodObject)) return [];
  return first === undefined ? Object.keys(inner.shape) : keysAt(inner.shape[first], rest);
}

function unknownKeyRemedy(schema: z.ZodObject, path: readonly string[], key: string): string {
  const known = keysAt(schema, path);
  const meant = known.find((each) => each.toLowerCase() === key.toLowerCase()) ?? nearest(key, known);
  if (meant !== undefined) return `Did you mean "${meant}"?`;
  const sections = known.filter((each) => keysAt(schema, [...path, each]).includes(key));
  return sections.length > 0
    ? `It belongs inside "${sections.join('" or "')}".`
    : `The settings there are ${listText(known, known.length)}.`;
}

function typeFault(at: string, given: Readonly<Record<string, unknown>>): Fault {
  const misspelt = "type" in given ? undefined : nearest("type", Object.keys(given));
  if (misspelt !== undefined)
    return {
      path: [misspelt],
      cause: `"${at}" has no setting "${misspelt}"`,
      remedy: 'Did you mean "type"?',
    };
  const meant =
    typeof given.type === "string" ? nearest(given.type.toLowerCase(), connectionTypes()) : undefined;
  const remedy =
    meant === undefined ? `Write one of: ${connectionTypes().join(", ")}.` : `Did you mean "${meant}"?`;
  return { path: ["type"], cause: `"${at}.type" is not a type`, remedy };
}

function faultOf(issue: z.core.$ZodIssue, schema: z.ZodObject, connection: string): Fault {
  const path = issue.path.map(String);
  const at = [connection, ...path].join(".");
  switch (issue.code) {
    case "unrecognized_keys": {
      const [key = ""] = issue.keys;
      const [cause, remedy] =
        SECRET_NAME.test(key) || secretNames().includes(key)
          ? [`"${at}.${key}" is a secret, which no settings file may hold`, AS_SECRET]
          : [`"${at}" has no setting "${key}"`, unknownKeyRemedy(schema, path, key)];
      return { path: [...path, key], cause, remedy };
    }
    case "custom":
      return { path, cause: `"${at}" ${issue.message}`, remedy: AS_SECRET };
    case "invalid_format":
      return { path, cause: `"${at}" ${issue.message}`, remedy: SEE_TYPES };
    case "invalid_value":
      return { path, cause: `"${at}" is wrong`, remedy: `Write one of: ${issue.values.join(", ")}.` };
    default: {
      const isFlag = issue.code === "invalid_type" && issue.expected === "boolean";
      const remedy = isFlag ? "Write true or false, without quotes." : SEE_TYPES;
      return { path, cause: `"${at}" is missing or wrong`, remedy };
    }
  }
}

/** Gives the settings of one connection, or else the first thing that is wrong with them. */
export function checkConnection(name: string, json: unknown): { settings: ConnectionSettings } | Fault {
  const at = `connections.${name}`;
  if (!CONNECTION_NAME.test(name))
    return {
      path: [],
      cause: `"${at}" cannot be a name`,
      remedy: "Use letters, digits, underscores and hyphens.",
    };
  const given: Readonly<Record<string, unknown>> = typeof json === "object" ? { ...json } : {};
  const [type, uri] = [String(given.type), String(given.uri)];
  if ((type === "hive" || /^thrift:/i.test(uri)) && catalogOfType("hive") === undefined) {
    const cause = `"${at}" names a Hive Metastore, and ${NO_HIVE.message.slice(0, -1)}`;
    return { path: [], cause, remedy: NO_HIVE.remedy };
  }
  const schema = connectionSchemas().get(type);
  if (schema === undefined) return typeFault(at, given);
  const { data, error } = schema.safeParse(given);
  // A misspelt key also makes the right one missing, which says less.
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0];
  // The keys of `ConnectionSettings` are in every schema, which the compiler cannot see through the registries.
  if (issue === undefined) return { settings: data as ConnectionSettings };
  const fault = faultOf(issue, schema, at);
  const corrected = correctedAddress(uri, catalogOfType(type)?.uriCorrections);
  const isCorrectable =
    issue.code === "invalid_format" &&
    corrected !== uri &&
    schema.safeParse({ ...given, uri: corrected }).success;
  return isCorrectable ? { ...fault, ...correctionOf(corrected, name) } : fault;
}
