import { asTableError, problemOf } from "../../base/errors";
import { valueSpan, nearestNode } from "../../codec/json/node";
import { parseJsonTree } from "../../codec/json/tree";
import { decodeText } from "../../codec/text";
import {
  type Linter,
  type TableFinding,
  inStoredFile,
  notCheckedFinding,
} from "../../common/lint/table-rule";
import { METADATA_FOLDER } from "../../common/table-folder";
import { fileName, joinLocation } from "../../storage/location";
import { currentMetadataFiles, folderOperations } from "../folder/table-operations";
import type { TableSource } from "../metadata/source";
import { ICEBERG_RULES, lintMetadata } from "./index";
import { jsonInvalid } from "./structure/json-invalid";
import { ICEBERG_TABLE_RULES } from "./table/index";
import { visitForeignMetadata, visitMetadataFolder, visitStatistics } from "./table/walk/folder";
import { ruleRunner } from "./table/walk/rule-runner";
import { visitSnapshots } from "./table/walk/snapshots";

const START = { start: 0, end: 0 };

function lintStored(file: string, bytes: Buffer): TableFinding[] {
  let text: string;
  try {
    text = decodeText(bytes);
  } catch (error) {
    const message = `The file starts as gzip but cannot be unpacked (${problemOf(error, file)}), so no engine can load it. Restore it from a backup.`;
    return [{ rule: jsonInvalid.code, severity: jsonInvalid.severity, message, at: { file, span: START } }];
  }
  return lintMetadata(text, fileName(file), bytes).map((finding) => inStoredFile(file, finding));
}

export const icebergLinter: Linter = {
  documentRules: ICEBERG_RULES,
  tableRules: ICEBERG_TABLE_RULES,
  lintText: lintMetadata,

  async checkTable(storage, root, depth, work) {
    const { signal } = work;
    signal.throwIfAborted();
    let files: string[];
    try {
      files = await currentMetadataFiles(storage, root);
    } catch (error) {
      if (asTableError(error).code !== "not-found") throw error;
      return [
        notCheckedFinding({ file: joinLocation(root, METADATA_FOLDER), span: START }, "The table", error),
      ];
    }

    const findings: TableFinding[] = [];
    for (const file of files) {
      // A file that cannot be read is reported below, when the table fails to load.
      const bytes = await storage.read(file).catch(() => undefined);
      if (bytes !== undefined) findings.push(...lintStored(file, bytes));
    }
    let source: TableSource | undefined;
    let failure: unknown;
    try {
      source = await folderOperations(storage, root).load();
    } catch (error) {
      failure = error;
    }

    const whole = { file: source?.metadataFile ?? files[0] ?? root, path: [] };
    const runner = ruleRunner(ICEBERG_TABLE_RULES, whole);
    await visitMetadataFolder(storage, root, source, whole, runner);
    if (source === undefined) runner.skip(whole, "What the metadata leads to", failure);
    else {
      await visitSnapshots(source, runner, depth, work);
      await visitStatistics(source, runner, signal);
      await visitForeignMetadata(source, runner, signal);
    }
    signal.throwIfAborted();
    return [...findings, ...runner.findings()];
  },

  locator(text) {
    const { root } = parseJsonTree(text);
    return (path) => valueSpan(nearestNode(root, path));
  },
};
