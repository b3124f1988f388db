import { markOf, nodeToward } from "../../codec/json-node";
import { parseJsonTree } from "../../codec/json-tree";
import { decodeText } from "../../codec/text";
import { type Linter, type TableFinding, inStoredFile } from "../../table-rule";
import { currentMetadataFiles } from "../catalogs/folder";
import { ICEBERG_RULES, lintMetadata } from ".";

export const icebergLinter: Linter = {
  documentRules: ICEBERG_RULES,
  tableRules: [],
  lintText: lintMetadata,

  async checkTable(storage, root) {
    const findings: TableFinding[] = [];
    for (const file of await currentMetadataFiles(storage, root)) {
      const text = decodeText(await storage.read(file));
      findings.push(...lintMetadata(text).map((finding) => inStoredFile(file, finding)));
    }
    return findings;
  },

  locator(text) {
    const { root } = parseJsonTree(text);
    return (path) => markOf(nodeToward(root, path));
  },
};
