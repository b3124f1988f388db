// The type for a column of a CSV or JSON file: one that gives every value back as it was, or else text.
import { type Json, isArray, isObject, memberOf, numberDigits } from "../../base/json";
import { MICROS_PER_SECOND, parseDate, parseTimestamp } from "../../base/time";
import { type DataType, MAX_DECIMAL_PRECISION, optionalField } from "../../model/schema";
import { parseInteger } from "../../model/value";
import { NULL_TEXTS } from "./cell-values";
import { type ColumnNotation, DATES, NUMBERS } from "./notations";

/** Numbers with more decimal places than this are taken to be measurements, not money, and become doubles. */
const LONGEST_COUNTED_SCALE = 6;
const NARROW_PRECISION = 18;

type Kind = "boolean" | "number" | "date" | "timestamp" | "timestamptz" | "string" | "list" | "struct";

function significantDigits(text: string): string {
  return text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

function temporalKind(text: string): Kind {
  if (parseDate(text) !== undefined) return "date";
  if (parseTimestamp(text, MICROS_PER_SECOND) === undefined || /\.\d{6}0*[1-9]/.test(text)) return "string";
  return /:.*[-+ZC]/i.test(text) ? "timestamptz" : "timestamp";
}

/** Looks at a column's values one by one. */
export class TypeSurvey {
  /** The first ambiguous value, such as 01/02/2024, which forces the column to be text. */
  ambiguous?: string;
  readonly #kinds = new Set<Kind>();
  readonly #children = new Map<string, TypeSurvey>();
  readonly #numbers = { whole: 1, scale: 0, areLongs: true, areDoubles: true, hasExponent: false };

  /** With `isAllText`, as in CSV, a text may stand for a number or a boolean. */
  constructor(
    private readonly conventions: ColumnNotation,
    private readonly isAllText: boolean,
  ) {}

  add(cell: Json): void {
    if (cell === null || this.#kinds.has("string")) return;
    if (typeof cell === "string") {
      if (!this.isAllText) this.#kinds.add(/^\d{4}-\d\d-\d\d/.test(cell) ? temporalKind(cell) : "string");
      else if (!NULL_TEXTS.includes(cell.trim())) this.#kinds.add(this.#textKind(cell.trim()));
    } else if (typeof cell === "boolean") this.#kinds.add("boolean");
    else if (isArray(cell)) {
      this.#kinds.add("list");
      for (const item of cell) this.#child("element").add(item);
    } else if (isObject(cell)) {
      this.#kinds.add("struct");
      for (const key of Object.keys(cell)) this.#child(key).add(memberOf(cell, key));
    } else this.#kinds.add(this.#numberKind(numberDigits(cell) ?? ""));
  }

  /** Whether it has seen plain text, after which no other value can change the type. */
  isText(): boolean {
    return this.#kinds.has("string") && this.ambiguous === undefined;
  }

  type(): DataType {
    const kinds = [...this.#kinds].sort().join();
    if (kinds === "number") return this.#numberType();
    if (kinds === "list")
      return { kind: "list", element: optionalField("element", this.#child("element").type()) };
    if (kinds === "struct" && this.#children.size > 0)
      return {
        kind: "struct",
        fields: [...this.#children].map(([name, child]) => optionalField(name, child.type())),
      };
    if (kinds === "date,timestamp") return { kind: "timestamp" };
    const plain = (["boolean", "date", "timestamp", "timestamptz"] as const).find((kind) => kind === kinds);
    return { kind: plain ?? "string" };
  }

  #child(name: string): TypeSurvey {
    const child = this.#children.get(name) ?? new TypeSurvey(this.conventions, this.isAllText);
    this.#children.set(name, child);
    return child;
  }

  #textKind(text: string): Kind {
    if (/^(true|false)$/i.test(text)) return "boolean";
    // Codes, telephone numbers and addresses: as numbers they would lose their zeros, signs, spaces and dots.
    const isCode = /^(\+|-?0\d)|^[\d ]* [\d ]*$|^\d+e\d+$|^\d+(\.\d+){2,}$/i.test(text);
    const isNumber = !isCode && NUMBERS.readings(text).some((reading) => reading !== undefined);
    const reading = this.conventions.read(isNumber ? NUMBERS : DATES, text);
    if ("text" in reading) return isNumber ? this.#numberKind(reading.text) : temporalKind(reading.text);
    this.ambiguous = text;
    return "string";
  }

  #numberKind(text: string): Kind {
    const numbers = this.#numbers;
    const [, whole = "", fraction = "", exponent] = /^-?(\d*)\.?(\d*)(?:e(.*))?$/i.exec(text) ?? [];
    numbers.whole = Math.max(numbers.whole, whole.length + Number(exponent ?? 0));
    numbers.scale = Math.max(numbers.scale, fraction.length - Number(exponent ?? 0));
    numbers.hasExponent ||= exponent !== undefined;
    numbers.areLongs &&= parseInteger(text, 64) !== undefined;
    numbers.areDoubles &&= significantDigits(String(Number(text))) === significantDigits(text);
    return "number";
  }

  #numberType(): DataType {
    const { whole, scale, areLongs, areDoubles, hasExponent } = this.#numbers;
    if (areLongs) return { kind: "long" };
    if (areDoubles && (hasExponent || scale > LONGEST_COUNTED_SCALE)) return { kind: "double" };
    if (whole + scale > MAX_DECIMAL_PRECISION) return { kind: "string" };
    return {
      kind: "decimal",
      precision: whole + scale > NARROW_PRECISION ? MAX_DECIMAL_PRECISION : NARROW_PRECISION,
      scale,
    };
  }
}
