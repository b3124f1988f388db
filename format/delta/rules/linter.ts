import { printJson } from "../../base/json";
import { type JsonNode, type JsonPath, valueSpan, nearestNode } from "../../codec/json/node";
import { groupBy } from "../../base/collections";
import { type Finding, type RuleInfo, cappedFindings, runRules } from "../../model/finding";
import {
  type Depth,
  type Linter,
  type TableFinding,
  notCheckedFinding,
  runTableRules,
} from "../../common/lint/table-rule";
import { listLog, logFileKind } from "../log/listing";
import { ensureReadable } from "../log/protocol";
import { actionInvalid } from "./actions/delta-action-invalid";
import { actionConflict } from "./actions/delta-action-conflict";
import { appendOnlyViolated } from "./delta-append-only-violated";
import { checkpointInvalid } from "./delta-checkpoint-invalid";
import { columnMappingInvalid } from "./delta-column-mapping-invalid";
import { commitTimestampInvalid } from "./delta-commit-timestamp-invalid";
import { dataUnreadable } from "./delta-data-unreadable";
import { duplicateLiveFile } from "./delta-duplicate-live-file";
import { dvCorrupt } from "./delta-dv-corrupt";
import { featureUndeclared } from "./delta-feature-undeclared";
import { fileMissing } from "./delta-file-missing";
import { hintMismatch, lintChecksumOrHint } from "./delta-hint-mismatch";
import { logIncomplete } from "./delta-log-incomplete";
import { partitionInvalid } from "./delta-partition-invalid";
import { protocolInvalid } from "./delta-protocol-invalid";
import { removeUnmatched } from "./delta-remove-unmatched";
import { rowTrackingInvalid } from "./delta-row-tracking-invalid";
import { schemaInvalid } from "./delta-schema-invalid";
import { statsExcludeData } from "./delta-stats-exclude-data";
import { statsInvalid } from "./delta-stats-invalid";
import { type DeltaRule, encodingOf, readLogDocument } from "./document/document";
import { type CurrentTable, currentTable } from "./table/current";
import { inspectFiles } from "./table/data-files";
import { type ReplayedLog, replayLog } from "./table/replay";
import { scanRows } from "./table/rows";
import { isFromCheckpoint } from "./table/state";
import { featureUnsupported } from "./delta-feature-unsupported";
import { pathInvalid } from "./delta-path-invalid";
import { retentionUnsafe } from "./delta-retention-unsafe";
import { fileName } from "../../storage/location";

/** The rules that need only one log file, in the order of the reference. */
export const DELTA_RULES: readonly DeltaRule[] = [
  actionInvalid,
  actionConflict,
  protocolInvalid,
  featureUnsupported,
  schemaInvalid,
  pathInvalid,
  retentionUnsafe,
];

/** The findings for the text of a log file, however damaged, in document order. */
function lintLogText(text: string, path: string, stored?: Uint8Array): Finding[] {
  const name = fileName(path);
  if (logFileKind(name) !== "checksum-or-hint")
    return runRules(DELTA_RULES, readLogDocument(text, name, stored && encodingOf(stored)));
  // Hadoop keeps binary checksums of its own, as `.name.crc`.
  return name.startsWith(".") ? [] : lintChecksumOrHint(text, name);
}

/** These run however damaged the log is. */
const LOG_RULES = [logIncomplete, checkpointInvalid, hintMismatch];

const STATE_RULES = [
  featureUndeclared,
  partitionInvalid,
  columnMappingInvalid,
  duplicateLiveFile,
  removeUnmatched,
  statsInvalid,
  appendOnlyViolated,
  commitTimestampInvalid,
  rowTrackingInvalid,
];

const DATA_RULES = [fileMissing, dvCorrupt, dataUnreadable, statsExcludeData];

function pathAt(node: JsonNode, offset: number): JsonPath {
  const children =
    node.kind === "object" ? [...node.members] : node.kind === "array" ? [...node.items.entries()] : [];
  const found = children.find(([, child]) => (child.key ?? child).start <= offset && offset < child.end);
  return found === undefined ? [] : [found[0], ...pathAt(found[1], offset)];
}

/** Runs the document rules on the current protocol and metadata, if those come from a checkpoint. */
function checkpointedFindings({ state, sites }: ReplayedLog): TableFinding[] {
  return [state?.summary.protocol, state?.summary.metaData].flatMap((entry) => {
    if (entry === undefined || !isFromCheckpoint(entry)) return [];
    const document = readLogDocument(printJson({ [entry.kind]: entry.body }), "");
    return runRules(DELTA_RULES, document).map(({ rule, severity, message, span }) => {
      const path = document.actions.flatMap(({ body }) => pathAt(body, span.start));
      return { rule, severity, message, ...sites.of(entry, ...path) };
    });
  });
}

/** A fault that every commit repeats is capped over the whole log. */
function capped(findings: readonly TableFinding[]): TableFinding[] {
  return [...groupBy(findings, ({ rule }) => rule).values()].flatMap((group) => {
    const kept = cappedFindings<TableFinding>();
    for (const finding of group) kept.add(finding);
    return kept.all();
  });
}

function hasError(findings: readonly TableFinding[], ...rules: readonly RuleInfo[]): boolean {
  return findings.some(
    ({ rule, severity }) => severity === "error" && rules.some(({ code }) => code === rule),
  );
}

async function currentFindings(
  table: CurrentTable,
  depth: Depth,
  earlier: readonly TableFinding[],
): Promise<TableFinding[]> {
  const { sites, protocol, protocolEntry, metadataEntry, metadataFault, log, work } = table;
  try {
    ensureReadable(protocol, log.root);
  } catch (error) {
    return [notCheckedFinding(sites.of(protocolEntry).at, "The table's content", error)];
  }
  // An invalid protocol does not reliably say which features the table has.
  const rules = STATE_RULES.filter(
    (rule) => rule !== featureUndeclared || !hasError(earlier, protocolInvalid),
  );
  const options = { depth, fallback: sites.fallback, signal: work.signal };
  const findings = await runTableRules(rules, table, options);
  const all = [...earlier, ...findings];
  // If two columns can be confused, rows would be compared with the wrong statistics.
  const isAmbiguous = hasError(all, schemaInvalid, columnMappingInvalid);
  if (metadataFault !== undefined && !isAmbiguous && !hasError(all, actionInvalid, partitionInvalid))
    findings.push(notCheckedFinding(sites.of(metadataEntry).at, "What depends on the schema", metadataFault));
  const inspected = await inspectFiles(isAmbiguous ? { ...table, metadata: undefined } : table);
  return [...findings, ...(await runTableRules(DATA_RULES, await scanRows(inspected, depth), options))];
}

export const deltaLinter: Linter = {
  documentRules: DELTA_RULES,
  tableRules: [...LOG_RULES, ...STATE_RULES, ...DATA_RULES],
  lintText: lintLogText,

  async checkTable(storage, root, depth, work) {
    const log = { storage, root, listing: await listLog(storage, root) };
    const history = await replayLog(log, DELTA_RULES, work);
    const { fallback } = history.sites;
    const findings = [
      ...capped([...history.findings, ...checkpointedFindings(history)]),
      ...(await runTableRules(LOG_RULES, history, { depth, fallback, signal: work.signal })),
    ];
    const table = currentTable(history);
    const current = table === undefined ? [] : await currentFindings(table, depth, findings);
    return [...findings, ...current, ...history.unchecked.findings(fallback)];
  },

  locator(text) {
    const { lines } = readLogDocument(text, "");
    return ([index = 0, ...path]) => {
      const line = lines[Number(index)];
      return line === undefined ? { start: 0, end: 0 } : valueSpan(nearestNode(line.root, path));
    };
  },
};
