// Findings as SARIF 2.1.0, which code-scanning services take.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../package.json";
import type { Severity } from "../../format/model/finding";
import { ALL_RULES } from "../../format/features/lint/linters";
import { remoteScheme } from "../../format/storage/location";
import type { FileFinding, FileRange } from "../protocol";
import { displayPath } from "./terminal";

const LEVELS: Readonly<Record<Severity, string>> = { error: "error", warning: "warning", info: "note" };
const WORKING_FOLDER = "SRCROOT";

/** Services match a finding to a file of the repository only by a relative path. */
function artifactOf(location: string): object {
  if (remoteScheme(location) !== undefined) return { uri: encodeURI(location) };
  const relative = displayPath(location);
  if (path.isAbsolute(relative)) return { uri: pathToFileURL(relative).href };
  return { uri: relative.split(path.sep).map(encodeURIComponent).join("/"), uriBaseId: WORKING_FOLDER };
}

function physicalLocation(position: Partial<FileRange> & { readonly path: string }): object {
  const { line: startLine, column: startColumn, endLine, endColumn } = position;
  const region = startLine === undefined ? undefined : { startLine, startColumn, endLine, endColumn };
  return { artifactLocation: artifactOf(position.path), region };
}

/** SARIF reads `[text](target)` in a plain message as a link, which a table's own text must not become. */
function plainMessage(text: string): object {
  return { text: text.replace(/\[([^\]]*)\](?=\()/g, "\\[$1\\]") };
}

export function sarifOf(findings: readonly FileFinding[]): object {
  const rules = ALL_RULES.map(({ code, severity, explanation }) => ({
    id: code,
    shortDescription: { text: code },
    fullDescription: { text: explanation },
    help: { text: explanation, markdown: explanation },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const results = findings.map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: rules.findIndex(({ id }) => id === finding.rule),
    level: LEVELS[finding.severity],
    message: plainMessage(finding.message),
    locations: [{ physicalLocation: physicalLocation(finding) }],
    relatedLocations: finding.related?.map((file, id) => ({
      id,
      physicalLocation: physicalLocation(file),
      message: plainMessage(file.message),
    })),
  }));
  const run = {
    tool: { driver: { name: "Lakescope", version, rules } },
    originalUriBaseIds: { [WORKING_FOLDER]: { uri: pathToFileURL(process.cwd() + path.sep).href } },
    columnKind: "utf16CodeUnits",
    results,
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}
