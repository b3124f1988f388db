// Where each rule's entry is, in the reference that ships beside the server.
import { readFileSync } from "node:fs";
import { URI } from "vscode-uri";
import { manualFile } from "../../service/manual";

let links: ReadonlyMap<string, string> | undefined;

function linksInto(page: string): [code: string, href: string][] {
  try {
    return readFileSync(page, "utf8")
      .split("\n")
      .flatMap((line, index): [string, string][] => {
        const code = /^### (\S+)/.exec(line)?.[1];
        const href = URI.file(page).with({ fragment: `L${index + 1}` });
        return code === undefined ? [] : [[code, href.toString()]];
      });
  } catch {
    return [];
  }
}

export function ruleLink(code: string): string | undefined {
  return (links ??= new Map(linksInto(manualFile("docs/rules.md")))).get(code);
}
