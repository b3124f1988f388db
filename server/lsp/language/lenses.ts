// Lenses lead to the extension's commands, and appear only where those can work.
import { type CodeLens, type Command, Range, type ServerCapabilities } from "vscode-languageserver/node";
import { groupBy } from "../../../format/base/collections";
import type { VersionMark } from "../../../format/common/language/language";
import { remoteScheme } from "../../../format/storage/location";
import { type FormatName, type TableSummary, describeRequest, versionsRequest } from "../../protocol";
import { askTables } from "../ipc/table-process";
import type { LanguageContext } from "./context";
import { type OpenDocument, documentHandler } from "./parsed-documents";
import { scriptAt, scriptLenses } from "./sql";

const MAX_VERSIONS = 200;

/** How far back in a table's history a version is looked for. */
const HISTORY_DEPTH = 5000;

const ROLL_BACK: Readonly<Record<FormatName, readonly [title: string, name: string]>> = {
  iceberg: ["Roll Back…", "rollBack"],
  delta: ["Restore…", "restore"],
};

function command(title: string, name: string, argument: object): Command {
  return { title, command: `lakescope.${name}`, arguments: [argument] };
}

/** A table that cannot be opened gets no lenses. Its diagnostics explain why. */
const ignore = (): undefined => undefined;

/** The marks of versions that the table still has, with `isCurrent` filled in. */
async function keptBy(
  { send }: LanguageContext,
  table: string,
  marks: readonly VersionMark[],
): Promise<readonly VersionMark[]> {
  if (marks.every(({ isCurrent }) => isCurrent !== undefined)) return marks;
  const page = await askTables(send, versionsRequest, { table, offset: 0, limit: HISTORY_DEPTH }).catch(
    ignore,
  );
  const kept = new Map(page?.items.map(({ id, isCurrent }) => [id, isCurrent]));
  return marks.filter(({ id }) => kept.has(id)).map((mark) => ({ ...mark, isCurrent: kept.get(mark.id) }));
}

/** The commands for the versions on one line. With several versions, the commands ask which one is meant. */
function versionCommands(
  { location: table, format, refusals }: TableSummary,
  marks: readonly VersionMark[],
  isTrusted: boolean,
): Command[] {
  const [only] = marks.length === 1 ? marks : [];
  const target = { table, at: only && { kind: "version", id: only.id } };
  const canTag = isTrusted && refusals["create-ref"] === undefined;
  const canRollBack = isTrusted && refusals["roll-back"] === undefined && only?.isCurrent !== true;
  return [
    command("View Rows", "viewRows", target),
    ...(canTag ? [command("Tag…", "createTag", target)] : []),
    ...(canRollBack ? [command(...ROLL_BACK[format], target)] : []),
  ];
}

async function lensesOf(
  context: LanguageContext,
  { document, info, language, parsed }: OpenDocument,
): Promise<CodeLens[]> {
  const { file, root, format, view } = info;
  if (!context.editor.hasViews || file === undefined || root === undefined) return [];
  // A remote folder alone does not say which store holds it, or with which credentials.
  const address = view !== undefined && remoteScheme(view.table) !== undefined ? view.table : root;
  const lenses: CodeLens[] = [];
  const add = (line: number, target: Command): void =>
    void lenses.push({ range: Range.create(line, 0, line, 0), command: target });
  const compared = { location: file, table: view?.table };
  if (parsed.hasPrevious) add(0, command("Compare with Previous Version", "compareWithPrevious", compared));

  const marks = (await parsed.versions()).slice(-MAX_VERSIONS);
  const isDense = view === undefined && (language.isLines || document.lineCount <= 2);
  if (marks.length === 0 && !isDense) return lenses;
  const table = await askTables(context.send, describeRequest, { table: address }).catch(ignore);
  // The Iceberg mirror of a Delta table has a folder that opens as the Delta table.
  if (table?.format !== format) return lenses;
  if (isDense) {
    const { table: owner, ...ref } = language.viewOf(file, root);
    add(0, command("Open Formatted", "openDocument", { table: owner, document: ref }));
  }
  const lines = groupBy(
    await keptBy(context, address, marks),
    ({ span }) => document.positionAt(span.start).line,
  );
  for (const [line, onLine] of [...lines].reverse())
    for (const each of versionCommands(table, onLine, context.editor.isTrusted)) add(line, each);
  return lenses;
}

export function registerLenses(context: LanguageContext): ServerCapabilities {
  const inMetadata = documentHandler(context, (opened) => lensesOf(context, opened));
  context.connection.onCodeLens((params) => {
    const script = scriptAt(context, params.textDocument.uri);
    return script === undefined ? inMetadata(params) : scriptLenses(context, script);
  });
  return { codeLensProvider: { resolveProvider: false } };
}
