// Verifies a table that a catalog owns. The catalog, not the folder, says which metadata file is current.
import { decodeText } from "../../codec/text";
import { type Depth, type TableFinding, inStoredFile } from "../../common/lint/table-rule";
import type { Work } from "../../model/work";
import { fileName } from "../../storage/location";
import type { TableSource } from "../metadata/source";
import { lintMetadata } from "./index";
import { ICEBERG_TABLE_RULES } from "./table/index";
import { visitForeignMetadata, visitMetadataFolder, visitStatistics } from "./table/walk/folder";
import { ruleRunner } from "./table/walk/rule-runner";
import { visitSnapshots } from "./table/walk/snapshots";

export async function checkLoadedTable(
  source: TableSource,
  depth: Depth,
  work: Work,
): Promise<TableFinding[]> {
  const { storage, metadataFile: file } = source;
  const whole = { file, path: [] };
  const runner = ruleRunner(ICEBERG_TABLE_RULES, whole);
  const findings: TableFinding[] = [];
  try {
    const bytes = await storage.read(file);
    for (const finding of lintMetadata(decodeText(bytes), fileName(file), bytes))
      findings.push(inStoredFile(file, finding));
  } catch (error) {
    runner.skip(whole, "The metadata file's text", error);
  }
  // A table that was registered from a folder may still be read by its version hint.
  await visitMetadataFolder(storage, source.root, source, whole, runner).catch((error: unknown) => {
    runner.skip(whole, "The metadata folder", error);
  });
  await visitSnapshots(source, runner, depth, work);
  await visitStatistics(source, runner, work.signal);
  await visitForeignMetadata(source, runner, work.signal);
  work.signal.throwIfAborted();
  return [...findings, ...runner.findings()];
}
