import { markOf, nodeToward } from "../../codec/json-node";
import { parseJsonLines } from "../../codec/json-tree";
import type { Linter } from "../../table-rule";

export const deltaLinter: Linter = {
  documentRules: [],
  tableRules: [],
  lintText: () => [],
  checkTable: () => Promise.resolve([]),

  locator(text) {
    const lines = parseJsonLines(text);
    return ([index = 0, ...path]) => {
      const line = lines[Number(index)];
      return line === undefined ? { start: 0, end: 0 } : markOf(nodeToward(line.root, path));
    };
  },
};
