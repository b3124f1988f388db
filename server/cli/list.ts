// lakescope list
import { stat } from "node:fs/promises";
import type { Work } from "../../format/model/work";
import { splitDottedName } from "../../format/sql/tokens";
import { localStorage } from "../../format/storage/local/local";
import type { Connections } from "../connections/connections";
import { contentsOf, entryOf } from "../connections/listing";
import { type ConnectionEntry, pathOfAddress } from "../protocol";
import { discoverTables } from "../../format/tables/discovery";
import { withManualPath } from "../service/manual";
import type { JsonOption } from "./arguments";
import { printJsonLine, printLines, displayPath, tableLines } from "./terminal";

function printRows(names: readonly string[], rows: readonly (readonly string[])[]): void {
  printLines(tableLines({ columns: names.map((name) => ({ name, type: "string" })), rows }));
}

function printConnections(entries: readonly ConnectionEntry[], { json }: JsonOption): void {
  if (json === true) {
    const connections = entries.map(({ name, settings, target, isWritable, file, problem }) => ({
      ...{ name, type: settings?.type, target, writable: isWritable },
      ...{ file, problem: problem && `${problem.message} ${problem.remedy}` },
    }));
    printJsonLine({ connections });
    return;
  }
  if (entries.length === 0) {
    printLines([
      withManualPath(
        "There are no connections. Add one to lakescope.json or .pyiceberg.yaml: see docs/connections.md.",
      ),
    ]);
    return;
  }
  printRows(
    ["connection", "type", "access", "at", "defined in"],
    entries.map(({ name, kind = "", target = "", isWritable, file, problem }) => [
      name,
      kind,
      problem === undefined ? (isWritable ? "writable" : "read-only") : "unusable",
      target,
      file === undefined ? "variables" : displayPath(file),
    ]),
  );
  printLines(
    entries.flatMap(({ name, problem }) => (problem ? `${name}: ${problem.message} ${problem.remedy}` : [])),
  );
}

async function printFolder(folder: string, { json }: JsonOption, signal: AbortSignal): Promise<void> {
  const tables = await discoverTables(localStorage, [folder], signal);
  const rows = tables.map(({ location, format }) => [displayPath(location) || ".", `${format} table`]);
  if (json === true) printJsonLine({ namespaces: [], tables });
  else if (tables.length === 0) printLines([`There is no table under ${folder}.`]);
  else printRows(["folder", "kind"], rows);
}

export async function runList(
  connections: Connections,
  given: string | undefined,
  options: JsonOption,
  { signal }: Work,
): Promise<void> {
  if (given === undefined) {
    printConnections((await connections.all()).map(entryOf), options);
    return;
  }
  const isFolder = (await stat(given).catch(() => undefined))?.isDirectory() === true;
  if (isFolder && (await connections.find(given)) === undefined) {
    await printFolder(given, options, signal);
    return;
  }
  const [name = "", ...inner] = pathOfAddress(given) ?? splitDottedName(given);
  const { namespaces, tables } = await contentsOf(await connections.named(name), inner, signal);
  const rows = [
    ...namespaces.map((each) => [each.name, "namespace"]),
    ...tables.map((each) => [each.name, `${each.format} table`]),
  ];
  if (options.json === true) {
    printJsonLine({
      namespaces: namespaces.map((namespace) => namespace.name),
      tables: tables.map((table) => ({ name: table.name, format: table.format })),
    });
  } else if (rows.length === 0) printLines([`${given} holds nothing.`]);
  else printRows(["name", "kind"], rows);
}
