// The rows of a CSV or JSON file as values, each column in the type of its table's column or in one inferred.
import { invalid, unsupported } from "../errors";
import { type Field, allFields, byName, nameOf } from "../schema";
import type { Value } from "../value";
import { Misfit, cellValue } from "./cell-values";
import { TypeSurvey, optionalField } from "./inference";
import type { Notes } from "./notes";
import { columnSpelling } from "./spellings";
import type { TextRows } from "./text-rows";

export interface TypedRows {
  /** In the file's order. */
  readonly fields: readonly Field[];
  readonly rows: Iterable<readonly Value[]>;
  /** Complete once the rows have been read. */
  notes(): Notes;
}

function ensureTextual(file: TextRows, fields: readonly Field[]): void {
  const opaque = allFields(fields).find(({ field }) =>
    ["variant", "geometry", "geography"].includes(field.type.kind),
  );
  if (opaque === undefined) return;
  throw unsupported(
    `${nameOf(opaque)} is ${opaque.field.type.kind}, which cannot be read from the text of ${file.name}.`,
    "Select the file's columns by name, and convert that one in the query.",
  );
}

export function typedRows(file: TextRows, known: readonly Field[]): TypedRows {
  const columns = file.columns.map((name, index) => {
    const spelling = columnSpelling(function* () {
      for (const { cells } of file.rows()) if (typeof cells[index] === "string") yield cells[index];
    }, file.delimiter);
    const field = byName(known, name);
    return { name, spelling, field, survey: new TypeSurvey(spelling, file.delimiter !== undefined) };
  });
  if (columns.some(({ field }) => field === undefined)) {
    for (const { cells } of file.rows())
      for (const [index, { field, survey }] of columns.entries())
        if (field === undefined) survey.add(cells[index] ?? null);
  }
  const typed = columns.map((column) => ({
    ...column,
    field: column.field ?? optionalField(column.name, column.survey.type()),
  }));
  const fields = typed.map(({ field }) => field);
  ensureTextual(file, fields);
  const repeated = fields.find((field, index) => fields.indexOf(field) < index);
  if (repeated !== undefined)
    throw invalid(
      `${file.name} spells the column ${repeated.name} in two ways.`,
      "Spell it alike in every row.",
    );

  function* rows(): Generator<readonly Value[]> {
    for (const { place, cells } of file.rows()) {
      try {
        yield typed.map(
          ({ field, spelling }, index) =>
            (cells[index] === undefined ? field.writeDefault : null) ??
            cellValue(field, cells[index] ?? null, spelling),
        );
      } catch (error) {
        if (!(error instanceof Misfit)) throw error;
        throw invalid(`${file.name}, ${place}: ${error.message}.`, `${error.remedy} Nothing was written.`);
      }
    }
  }
  const notes = (): Notes => ({
    details: typed.flatMap(({ name, field, spelling: { found } }) =>
      found.size === 0 || field.type.kind === "string"
        ? []
        : [`Read ${name} with ${[...found].join(", and with ")}.`],
    ),
    warnings: typed.flatMap(({ name, survey: { ambiguous } }) =>
      ambiguous === undefined ? [] : [`${name} stays text, because ${ambiguous} could be read in two ways.`],
    ),
  });
  return { fields, rows: rows(), notes };
}
