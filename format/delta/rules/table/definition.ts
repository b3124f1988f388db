// The protocol and the metadata of a version, read without trusting them.
import { isDeepStrictEqual } from "node:util";
import { type Json, type JsonObject, asObject, asStringMap, isObject, parseJson } from "../../../base/json";
import { unlessMalformed } from "../../../base/errors";
import { isActive } from "../../log/actions";
import { type Protocol, protocolFrom } from "../../log/protocol";
import type { FeatureWithProperty } from "../../log/table-features";
import type { Entry, VersionSummary } from "./state";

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

export function isActiveIn(summary: VersionSummary | undefined, feature: FeatureWithProperty): boolean {
  const protocol = protocolOf(summary?.protocol?.body);
  const metadata = { configuration: configurationOf(summary?.metaData) };
  return protocol !== undefined && isActive({ protocol, metadata }, feature);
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

/** Where a checkpoint's or checksum's copy differs from the summary. What either side lacks is not compared. */
export function differingDefinition(
  summary: VersionSummary,
  protocol: Json | undefined,
  metaData: Json | undefined,
): "protocol" | "schema" | undefined {
  const [ours, theirs] = [protocolOf(summary.protocol?.body), protocolOf(protocol)].map(comparable);
  if (ours !== undefined && theirs !== undefined && !isDeepStrictEqual(ours, theirs)) return "protocol";
  const text = summary.metaData?.body.schemaString;
  const copy = isObject(metaData) ? metaData.schemaString : undefined;
  if (text === copy || typeof copy !== "string") return undefined;
  const schema = embeddedObject(text);
  return schema === undefined || isDeepStrictEqual(schema, embeddedObject(copy)) ? undefined : "schema";
}
