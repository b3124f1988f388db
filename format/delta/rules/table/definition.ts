// The protocol and the metadata of a version, read without trusting them.
import { isDeepStrictEqual } from "node:util";
import { type Json, type JsonObject, asObject, asStringMap, isObject, parseJson } from "../../../base/json";
import { unlessMalformed } from "../../../base/errors";
import { type Protocol, protocolFrom, supports } from "../../log/protocol";
import type { Entry, Summary } from "./state";

/** The object that a JSON string holds. */
export function embeddedObject(json: Json | undefined): JsonObject | undefined {
  return typeof json === "string" ? unlessMalformed(() => asObject(parseJson(json), "it")) : undefined;
}

export function protocolOf(body: Json | undefined): Protocol | undefined {
  return isObject(body) ? unlessMalformed(() => protocolFrom(body)) : undefined;
}

export function configurationOf(metaData: Entry | undefined): ReadonlyMap<string, string> {
  const stored = metaData?.body.configuration;
  return isObject(stored) ? asStringMap(stored, "the configuration") : new Map();
}

/** A feature acts only when the protocol supports it and a property turns it on. */
export function isActive(summary: Summary | undefined, feature: string, property: string): boolean {
  if (configurationOf(summary?.metaData).get(property)?.toLowerCase() !== "true") return false;
  const protocol = protocolOf(summary?.protocol?.body);
  return protocol !== undefined && supports(protocol, feature);
}

function comparable(protocol: Protocol | undefined): object | undefined {
  return (
    protocol && {
      ...protocol,
      readerFeatures: new Set(protocol.readerFeatures),
      writerFeatures: new Set(protocol.writerFeatures),
    }
  );
}

/** Which of the two a copy has otherwise than the summary. What either leaves out is not compared. */
export function differingDefinition(
  summary: Summary,
  protocol: Json | undefined,
  metaData: Json | undefined,
): "protocol" | "schema" | undefined {
  const [ours, theirs] = [protocolOf(summary.protocol?.body), protocolOf(protocol)].map(comparable);
  if (ours !== undefined && theirs !== undefined && !isDeepStrictEqual(ours, theirs)) return "protocol";
  const [text, copy] = [
    summary.metaData?.body.schemaString,
    isObject(metaData) ? metaData.schemaString : undefined,
  ];
  if (text === copy || typeof copy !== "string") return undefined;
  const schema = embeddedObject(text);
  return schema === undefined || isDeepStrictEqual(schema, embeddedObject(copy)) ? undefined : "schema";
}
