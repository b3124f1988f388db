// lakescope list
import { stat } from "node:fs/promises";
import type { Work } from "../../format/model/work";
import { pathIn } from "../../format/sql/tokens";
import { localStorage } from "../../format/storage/local/local";
import type { Connections } from "../connections/connections";
import { contentsOf, entryOf } from "../connections/listing";
import { type ConnectionEntry, pathOfAddress } from "../protocol";
import { discoverTables } from "../service/discovery";
import { manualFile } from "../service/manual";
import { EXIT, printJsonLine, printLines, shownPath, tableLines } from "./terminal";

export interface ListOptions {
  readonly json?: boolean;
}

function printRows(names: readonly string[], rows: readonly (readonly string[])[]): void {
  printLines(tableLines({ columns: names.map((name) => ({ name, type: "string" })), rows }));
}

function printConnections(entries: readonly ConnectionEntry[], { json }: ListOptions): void {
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
      `There are no connections. Add one to lakescope.json or .pyiceberg.yaml: see ${manualFile("docs/connections.md")}.`,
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
      file === undefined ? "variables" : shownPath(file),
    ]),
  );
  printLines(
    entries.flatMap(({ name, problem }) => (problem ? `${name}: ${problem.message} ${problem.remedy}` : [])),
  );
}

async function printFolder(folder: string, { json }: ListOptions, signal: AbortSignal): Promise<void> {
  const tables = await discoverTables(localStorage, [folder], signal);
  if (json === true) printJsonLine({ namespaces: [], tables });
  else if (tables.length === 0) printLines([`There is no table under ${folder}.`]);
  else {
    printRows(
      ["folder", "kind"],
      tables.map(({ location, format }) => [shownPath(location) || ".", `${format} table`]),
    );
  }
}

export async function runList(
  connections: Connections,
  given: string | undefined,
  options: ListOptions,
  { signal }: Work,
): Promise<number> {
  if (given === undefined) {
    printConnections((await connections.all()).map(entryOf), options);
    return EXIT.done;
  }
  const isFolder = (await stat(given).catch(() => undefined))?.isDirectory() === true;
  if (isFolder && (await connections.find(given)) === undefined) {
    await printFolder(given, options, signal);
    return EXIT.done;
  }
  const [name = "", ...inner] = pathOfAddress(given) ?? pathIn(given);
  const { namespaces, tables } = await contentsOf(await connections.named(name), inner, signal);
  if (options.json === true) {
    printJsonLine({
      namespaces: namespaces.map((namespace) => namespace.name),
      tables: tables.map((table) => ({ name: table.name, format: table.format })),
    });
  } else if (namespaces.length + tables.length === 0) printLines([`${given} holds nothing.`]);
  else {
    printRows(
      ["name", "kind"],
      [
        ...namespaces.map((each) => [each.name, "namespace"]),
        ...tables.map((each) => [each.name, `${each.format} table`]),
      ],
    );
  }
  return EXIT.done;
}
