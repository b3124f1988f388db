// The format features that a table uses, which an engine must support to read it or append to it.

/** Delta's protocol features go by their own names, and are not listed here. */
export const FEATURE_TITLES = {
  v1: "format version 1",
  v2: "format version 2",
  v3: "format version 3",
  "position-deletes": "position delete files",
  "equality-deletes": "equality delete files",
  "deletion-vectors": "deletion vectors",
  avro: "Avro files",
  orc: "ORC files",
  defaults: "default values",
  time: "time columns",
  nanoseconds: "nanosecond timestamps",
  "nanosecond-partitions": "partitions by a nanosecond timestamp itself",
  variant: "variant columns",
  geometry: "geometry columns",
  "geometry-crs": "a named coordinate system",
  geography: "geography columns",
  unknown: "columns of the unknown type",
  delta: "the basic Delta protocol",
} as const;

export const ACCESSES = ["read", "write"] as const;
export type Access = (typeof ACCESSES)[number];

export interface FeatureUse {
  readonly id: string;
  /** Where the table uses it, such as `3 files` or `column payload`. */
  readonly detail: string;
  /** The kinds of access that need it. */
  readonly concerns: readonly Access[];
  /** True for a special case of another feature, which matters only to the engines known to fail on it. */
  readonly isSpecialCase?: boolean;
}

export function featureTitle(id: string): string {
  return new Map<string, string>(Object.entries(FEATURE_TITLES)).get(id) ?? id;
}
