// The conformance corpus: tables that other engines wrote, and independent answers for them.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

interface ExpectedState {
  /** A snapshot id or a Delta version. Null is the current state. */
  at: string | number | null;
  rows: number;
  columns: string[];
  nonNull: Record<string, number>;
  sum: Record<string, string>;
  distinct: Record<string, number>;
}

export interface ExpectedTable {
  /** Relative to the corpus folder. */
  path: string;
  format: "iceberg" | "delta";
  features: string[];
  /** An Iceberg table's current metadata file, relative to the table. */
  metadata?: string;
  states: ExpectedState[];
}

export interface ExpectedMetadataFile {
  path: string;
  valid: boolean;
  /** What is wrong with an invalid file. */
  why?: string;
}

/** The folder that holds expected.json. LAKESCOPE_CORPUS may name it or its parent. */
export function corpusFolder(): string {
  const named = process.env.LAKESCOPE_CORPUS;
  if (!named) throw new Error("Set LAKESCOPE_CORPUS to the folder that the corpus was unpacked into.");
  const folder = [path.resolve(named), path.resolve(named, "corpus")].find((candidate) =>
    existsSync(path.join(candidate, "expected.json")),
  );
  if (!folder)
    throw new Error(`LAKESCOPE_CORPUS is ${named}, which has no expected.json, nor one in corpus/.`);
  return folder;
}

export function expected(): { tables: ExpectedTable[]; metadata: ExpectedMetadataFile[] } {
  return JSON.parse(readFileSync(path.join(corpusFolder(), "expected.json"), "utf8"));
}
