import { mapConcurrently } from "../../base/concurrency";
import { countText } from "../../base/display";
import { asTableError } from "../../base/errors";
import { type JsonObject, numberDigits } from "../../base/json";
import { longOf, valueSpan } from "../../codec/json/node";
import { parseJsonTree } from "../../codec/json/tree";
import type { TableProblem, TableRule } from "../../common/lint/table-rule";
import type { Finding } from "../../model/finding";
import { fileName } from "../../storage/location";
import { CHECKPOINT_HINT, hintFile, logFile } from "../log/listing";
import { memberOf } from "./document/document";
import { decodedText } from "./table/commits";
import { REPAIR } from "./table/current";
import { differingDefinition, embeddedObject } from "./table/definition";
import type { ReplayedLog } from "./table/replay";
import type { VersionSummary } from "./table/state";

export const hintMismatch: TableRule<ReplayedLog> = {
  code: "delta-hint-mismatch",
  severity: "warning",
  depth: "files",
  explanation:
    "`_last_checkpoint` must be JSON that names a complete checkpoint, though it may trail the newest. A " +
    "`<version>.crc` file must agree with the log on the number of files, their bytes, the protocol and the " +
    "schema; when it does not, a commit may have been edited or cut short. Both files are optional.",

  async *check(history) {
    yield* await checkFile(history, hintFile(history.log.root), (hint) => hintFault(history, hint));
    yield* await checksumProblems(history);
  },
};

/** What the text alone shows to be wrong with a checksum or the hint. */
export function lintChecksumOrHint(text: string, name: string): Finding[] {
  const { root, faults } = parseJsonTree(text);
  const isHint = name === CHECKPOINT_HINT;
  const syntaxError = faults.find(({ kind }) => kind === "syntax");
  const isObject = syntaxError === undefined && root.kind === "object";
  if (isObject && (!isHint || longOf(memberOf(root, "version")) !== undefined)) return [];
  const { start, end } = syntaxError?.span ?? valueSpan(memberOf(root, "version") ?? root);
  const cause = isObject ? "gives no version number" : /\S/.test(text) ? "is not a JSON object" : "is empty";
  const rest = isHint
    ? `Readers must list the whole log, and some fail. Delete it, or ${REPAIR} to rewrite it.`
    : "Engines ignore it, and cannot verify that version. Delete it.";
  const { code: rule, severity } = hintMismatch;
  return [{ rule, severity, span: { start, end }, message: `The file ${name} ${cause}. ${rest}` }];
}

interface Mismatch {
  readonly key: string;
  readonly message: string;
}

async function checkFile(
  { log, unchecked }: ReplayedLog,
  file: string,
  compare: (content: JsonObject) => Mismatch | undefined,
): Promise<TableProblem[]> {
  let text: string;
  try {
    text = decodedText(await log.storage.read(file));
  } catch (error) {
    if (asTableError(error).code !== "not-found") unchecked.add("log file", file, error);
    return [];
  }
  const [finding] = lintChecksumOrHint(text, fileName(file));
  if (finding !== undefined) return [{ at: { file, span: finding.span }, message: finding.message }];
  const mismatch = compare(embeddedObject(text) ?? {});
  return mismatch === undefined ? [] : [{ at: { file, path: [0, mismatch.key] }, message: mismatch.message }];
}

function hintFault(
  { log: { listing }, missingVersion }: ReplayedLog,
  hint: JsonObject,
): Mismatch | undefined {
  const [version, parts] = [Number(numberDigits(hint.version)), numberDigits(hint.parts)];
  // Other rules report an incomplete checkpoint, and a log that cannot be replayed without the checkpoint.
  if (missingVersion !== undefined && missingVersion <= version) return undefined;
  const named = [...listing.checkpoints, ...listing.incompleteCheckpoints].filter(
    (each) => each.version === version,
  );
  if (named.some(({ partCount }) => parts === undefined || partCount === Number(parts))) return undefined;
  const shape = named.length === 0 ? "" : ` in ${countText(Number(parts), "part")}`;
  return {
    key: named.length === 0 ? "version" : "parts",
    message: `The file ${CHECKPOINT_HINT} names a checkpoint of version ${version}${shape}, and there is none. Some readers then fail. Delete it, or ${REPAIR} to rewrite it.`,
  };
}

function checksumFault(summary: VersionSummary, checksum: JsonObject): Mismatch | undefined {
  const mismatch = (key: string, fault: string): Mismatch => ({
    key,
    message: `The checksum of version ${summary.version} records ${fault}. A commit may have been edited or cut short, and engines that verify it fail. Restore the log from a backup; if the log is right, delete the checksum.`,
  });
  for (const [key, actual, noun] of [
    ["numFiles", summary.fileCount, "file"],
    ["tableSizeBytes", summary.bytes, "byte"],
  ] as const) {
    const recorded = checksum[key];
    if (typeof recorded === "number" && !Number.isNaN(actual) && recorded !== actual)
      return mismatch(key, `${countText(recorded, noun)}, and the log gives ${countText(actual, noun)}`);
  }
  const part = differingDefinition(summary, checksum.protocol, checksum.metadata);
  return part && mismatch(part === "schema" ? "metadata" : part, `a different ${part} from the log's`);
}

async function checksumProblems(history: ReplayedLog): Promise<TableProblem[]> {
  const { log, work, commits, state, checkpointFaults } = history;
  // While a checkpoint and the commits disagree, it is unclear which of them a checksum should match.
  if ([...checkpointFaults.values()].some((fault) => typeof fault === "string")) return [];
  const replayed = commits.flatMap(({ before, after }) => (before === undefined ? [] : [after]));
  const summaries = new Map(
    [...replayed, ...(state ? [state.summary] : [])].map((each) => [each.version, each]),
  );
  const results = await mapConcurrently(
    [...summaries.values()].filter(({ version }) => log.listing.checksums.has(version)),
    work.signal,
    (summary) =>
      checkFile(history, logFile(log.root, summary.version, "crc"), (crc) => checksumFault(summary, crc)),
  );
  // One edited commit breaks every later checksum, so only the first of a run is reported.
  const isMismatch = (problem: TableProblem | undefined): boolean =>
    problem !== undefined && "path" in problem.at;
  return results.flatMap((problems, index) =>
    isMismatch(problems[0]) && isMismatch(results[index - 1]?.[0]) ? [] : problems,
  );
}
