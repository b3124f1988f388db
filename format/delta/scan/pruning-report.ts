// Every data file of a version, and whether data skipping rules it out.
import { mightMatch } from "../../model/pruning";
import { type PruningReport, type ReportedFile, rangeText } from "../../model/pruning-report";
import { scalarText } from "../../model/value";
import type { Work } from "../../model/work";
import type { LogFile, TableMetadata } from "../log/actions";
import type { Snapshot } from "../log/replay";
import type { DeltaSource } from "../log/source";
import { ensureScannable, scanFileOf, stateOf } from "./scan";
import { rangesOf } from "./skipping";
import { vectorLocation } from "./vectors";

function reportedFile(source: DeltaSource, file: LogFile, metadata: TableMetadata): ReportedFile {
  const rangeOf = rangesOf(file, metadata);
  const isPartition = (fieldId: number): boolean => metadata.partitionFields.some(({ id }) => id === fieldId);
  return {
    location: file.location,
    sizeBytes: file.sizeBytes,
    ruledOutAt(filter) {
      if (mightMatch(filter, rangeOf)) return undefined;
      return mightMatch(filter, (id) => (isPartition(id) ? rangeOf(id) : undefined))
        ? "bounds"
        : "partitions";
    },
    partitionsOf: (fieldId) =>
      metadata.partitionFields.flatMap(({ id, name, type }) => {
        const range = id === fieldId ? rangeOf(id) : undefined;
        if (range === undefined) return [];
        const text = rangeText(range, (value) =>
          typeof value === "string" ? `'${value}'` : scalarText(type, value),
        );
        return [{ name, text }];
      }),
    rangeOf,
    olderPartitioning: () => undefined,
    deletes() {
      // A small vector may be in the log itself.
      const location = vectorLocation(source.root, file);
      if (location === undefined || file.vector === undefined) return [];
      return [{ location, offset: file.vector.offset, sizeBytes: file.vector.sizeInBytes }];
    },
    scanFile: () => scanFileOf(source, file, metadata),
  };
}

export function pruningReportOf(source: DeltaSource, snapshot: Snapshot, { signal }: Work): PruningReport {
  function* files(): Generator<ReportedFile> {
    for (const file of snapshot.files.values()) yield reportedFile(source, file, snapshot.metadata);
  }
  return {
    state: stateOf(source, snapshot),
    async filesFor(filter) {
      await ensureScannable(source, snapshot, filter, signal);
      return { files: files() };
    },
  };
}
