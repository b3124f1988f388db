// One column of a CSV or JSON file, in the type of its table's column or in one inferred from its cells.
import { type TableError, invalid, unsupported } from "../../base/errors";
import type { Json } from "../../base/json";
import type { PreviewNotes } from "../../model/preview-notes";
import {
  type Field,
  type Value,
  allFields,
  byName,
  isFloating,
  nameOf,
  optionalField,
} from "../../model/schema";
import { isNumeric } from "../../sql/types";
import { Misfit, cellValue } from "./cell-values";
import { TypeSurvey } from "./inference";
import { type ColumnNotation, columnNotation } from "./notations";
import type { Destination } from "./text-file";

export class FileColumn {
  /** It must see every text before any is surveyed or read. */
  readonly conventions: ColumnNotation;
  readonly #survey: TypeSurvey;
  readonly #target: Field | undefined;
  readonly #declared: Field | undefined;
  #field: Field | undefined;

  /** `delimiter` is absent for JSON, whose values say themselves whether they are numbers. */
  constructor(
    readonly name: string,
    { fields, isDirect, timeZone }: Destination,
    delimiter?: string,
  ) {
    this.conventions = columnNotation(delimiter, timeZone);
    this.#survey = new TypeSurvey(this.conventions, delimiter !== undefined);
    this.#target = byName(fields, name);
    // A text column is read as text even through a query, since an inferred decimal would turn 1.1 into 1.10. It is
    // optional, because the query may filter out the nulls.
    const asText =
      this.#target?.type.kind === "string" ? optionalField(this.#target.name, this.#target.type) : undefined;
    this.#declared = isDirect ? this.#target : asText;
  }

  isInferred(): boolean {
    return this.#declared === undefined;
  }

  /** Whether it is text, whatever other cells it has. */
  isText(): boolean {
    return this.isInferred() ? this.#survey.isText() : this.field().type.kind === "string";
  }

  survey(cell: Json): void {
    if (!this.isInferred()) return;
    this.#survey.add(cell);
    this.#field = undefined;
  }

  field(): Field {
    return (this.#field ??= this.#declared ?? this.#inferred());
  }

  #inferred(): Field {
    const [type, wanted] = [this.#survey.type(), this.#target?.type];
    if (wanted === undefined || !isNumeric(wanted)) return optionalField(this.name, type);
    // An ambiguous 1.234 would be cast silently if it stayed text. In the target's type, it is refused.
    const isAmbiguous = /^[-+]?\d+\.\d+$/.test(this.#survey.ambiguous ?? "");
    // An inferred decimal would have to convert to a float exactly, while text may be rounded to one.
    const isMeasure = isFloating(wanted) && type.kind === "decimal";
    return optionalField(this.name, isAmbiguous || isMeasure ? wanted : type);
  }

  /** `undefined` stands for a key that a JSON row lacks. Throws `Misfit`. */
  value(cell: Json | undefined): Value {
    const field = this.field();
    return (
      (cell === undefined ? field.writeDefault : null) ?? cellValue(field, cell ?? null, this.conventions)
    );
  }

  misfit(cell: Json): Misfit | undefined {
    try {
      this.value(cell);
      return undefined;
    } catch (error) {
      if (error instanceof Misfit) return error;
      throw error;
    }
  }

  /** Complete once the cells have been read. */
  notes(): PreviewNotes {
    const [{ found }, { ambiguous }] = [this.conventions, this.#survey];
    if (this.field().type.kind !== "string")
      return {
        details: found.size === 0 ? [] : [`Read ${this.name} with ${[...found].join(", and with ")}.`],
      };
    if (ambiguous === undefined) return { warnings: [] };
    return { warnings: [`${this.name} stays text, because ${ambiguous} could be read in two ways.`] };
  }
}

export function misfitAt(name: string, position: string, { message, remedy }: Misfit): TableError {
  return invalid(`${name}, ${position}: ${message}.`, `${remedy} Nothing was written.`);
}

export function ensureReadable(name: string, columns: readonly FileColumn[]): void {
  const fields = columns.map((column) => column.field());
  const opaque = allFields(fields).find(({ field }) =>
    ["variant", "geometry", "geography"].includes(field.type.kind),
  );
  if (opaque !== undefined) {
    throw unsupported(
      `${nameOf(opaque)} is ${opaque.field.type.kind}, which cannot be read from the text of ${name}.`,
      "Select the file's columns by name, and convert that one in the query.",
    );
  }
  const names = fields.map((field) => field.name);
  const repeated = names.find((each, index) => names.indexOf(each) < index);
  if (repeated !== undefined)
    throw invalid(`${name} spells the column ${repeated} in two ways.`, "Spell it alike in every row.");
}
