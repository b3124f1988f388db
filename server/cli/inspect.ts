// lakescope inspect
import { countText, numberText } from "../../format/base/display";
import { TableError } from "../../format/base/errors";
import type { Section } from "../../format/features/files/data-file";
import type { ResultSet } from "../../format/model/result";
import type { Work } from "../../format/model/work";
import type { TableService } from "../service/service";
import {
  EXIT,
  printJsonLine,
  printLines,
  printErrorLines,
  errorJson,
  displayPath,
  tableLines,
} from "./terminal";

export interface InspectOptions {
  readonly json?: boolean;
  /** How many of the file's rows to print. The other sections are printed whole. */
  readonly limit: number;
}

interface ReadSection extends ResultSet {
  readonly section: Section;
  readonly total: number;
}

async function readSection(section: Section, rowLimit: number, signal: AbortSignal): Promise<ReadSection> {
  const total = await section.count(undefined, signal);
  const limit = section.name === "rows" ? rowLimit : total;
  // Even a page of no rows would load the engine.
  if (section.name === "rows" && limit === 0) return { section, total, columns: [], rows: [] };
  return { section, total, ...(await section.page({ offset: 0, limit }, signal)) };
}

function sectionLines({ section, total, columns, rows }: ReadSection): string[] {
  const { name, title, noun, note } = section;
  const count = `${rows.length < total ? `${numberText(rows.length)} of ` : ""}${countText(total, noun)}`;
  // Outside the file's own rows, null only means that a field is absent.
  const shown = name === "rows" ? rows : rows.map((row) => row.map((cell) => cell ?? ""));
  const [header = "", rule = "", ...body] = tableLines({ columns, rows: shown });
  // The last column can hold a whole schema, and a rule of that length would fill the screen.
  const table = rows.length === 0 ? [] : [header, rule.replace(/(?<=-{60})-+$/, ""), ...body];
  return ["", `${title} (${count})`, ...(note === undefined || rows.length === 0 ? [] : [note]), ...table];
}

/** A section that cannot be read does not hide the others. Returns the exit status. */
export async function runInspect(
  service: TableService,
  given: string,
  options: InspectOptions,
  { signal }: Work,
): Promise<number> {
  const { location, kind, sizeBytes, description, sections } = await service.openFile(given);
  const read: ReadSection[] = [];
  const problems: TableError[] = [];
  for (const section of sections) {
    try {
      read.push(await readSection(section, options.limit, signal));
    } catch (error) {
      if (!(error instanceof TableError)) throw error;
      problems.push(error);
    }
  }

  if (options.json === true) {
    const entries = read.map(
      ({ section, columns, rows, total }) =>
        [section.name, { columns: columns.map(({ name }) => name), rows, total }] as const,
    );
    printJsonLine({
      location,
      kind,
      sizeBytes,
      sections: Object.fromEntries(entries),
      error: problems[0] && errorJson(problems[0]),
    });
  } else printLines([`${displayPath(location)}: ${description}`, ...read.flatMap(sectionLines)]);
  problems.forEach(printErrorLines);
  return problems.length === 0 ? EXIT.done : EXIT.failed;
}
