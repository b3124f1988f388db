// format_string and format_number, which are Java's Formatter and DecimalFormat in the US locale.
import { type TableError, invalid } from "../../../base/errors";
import { cast } from "../casts/cast";
import { untranslated } from "../values/errors";
import type { Datum } from "../values/typed";
import { STRING, type SparkType, bitsOf, isFloating, isIntegral, isNumeric, typeName } from "../values/types";
import type { Functions } from "./definition";
import { digitsOfDecimal, digitsOfDouble, grouped, rounded } from "./digits";

interface Argument {
  readonly type: SparkType;
  readonly value: Datum;
  /** The value, cast to text. */
  readonly text: string;
}

interface Specifier {
  readonly written: string;
  readonly flags: string;
  readonly width: number;
  readonly precision?: number;
  readonly conversion: string;
}

const SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(<]*)(\d*)(?:\.(\d+))?([a-zA-Z%]?)/g;
const MOST_WIDTH = 10_000;

/** The flags that each conversion is translated with. */
const FLAGS = new Map(
  Object.entries({ s: "-", S: "-", b: "-", B: "-", d: "-+ 0,(", f: "-+ 0,(", x: "-0", X: "-0", o: "-0" }),
);

function ensureTranslated({ written, flags, width, precision, conversion }: Specifier): void {
  const allowed = FLAGS.get(conversion);
  const isSound =
    allowed !== undefined &&
    Array.from(flags).every((flag) => allowed.includes(flag)) &&
    // Java takes no flag twice, and no two that contradict each other.
    !/(.).*\1|[-0].*[-0]|[+ ].*[+ ]/.test(flags) &&
    (width > 0 || !/[-0]/.test(flags)) &&
    (precision === undefined || !"dxXo".includes(conversion)) &&
    Math.max(width, precision ?? 0) <= MOST_WIDTH;
  if (!isSound) throw untranslated(`${written} in a format`);
}

function signed({ flags, width }: Specifier, isNegative: boolean, whole: string, fraction = ""): string {
  const [before = "", after = ""] = isNegative
    ? flags.includes("(")
      ? "()"
      : "-"
    : (/[+ ]/.exec(flags) ?? "");
  const digits =
    (flags.includes(",") ? grouped(whole) : whole) + (fraction === "" ? "" : `.${fraction}`) + after;
  return before + digits.padStart(flags.includes("0") ? width - before.length : 0, "0");
}

function fixedPoint(specifier: Specifier, value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value))
    return signed({ ...specifier, flags: specifier.flags.replace(/[0,]/g, "") }, value < 0, "Infinity");
  const digits = digitsOfDouble(value);
  return signed(specifier, digits.isNegative, ...rounded(digits, specifier.precision ?? 6, () => true));
}

function mismatch({ written, conversion }: Specifier, type: SparkType): TableError {
  return invalid(
    `In Spark, ${written} cannot print ${typeName(type)}.`,
    `CAST the value to ${conversion === "f" ? "DOUBLE" : "BIGINT"}, or use %s.`,
  );
}

function converted(specifier: Specifier, { type, value, text }: Argument): string {
  const { flags, width, precision } = specifier;
  const conversion = specifier.conversion.toLowerCase();
  if (conversion === "b") return String(value !== null && value !== false).slice(0, precision);
  // Java prints a small decimal with an exponent.
  if (conversion === "s" && type.kind === "decimal" && /^-?0\.0{6}\d/.test(text))
    throw untranslated(`%s of the decimal ${text}`);
  if (conversion === "s" || value === null) return text.slice(0, precision);
  if (!(conversion === "f" ? isFloating(type) : isIntegral(type))) throw mismatch(specifier, type);
  if (conversion === "f") return fixedPoint(specifier, Number(value));
  if (conversion === "d") return signed(specifier, text.startsWith("-"), text.replace("-", ""));
  const bits = BigInt.asUintN(bitsOf(type), BigInt(text));
  return bits.toString(conversion === "x" ? 16 : 8).padStart(flags.includes("0") ? width : 0, "0");
}

function formatString(format: string, args: readonly Argument[]): string {
  let next = 0;
  const result = format.replace(
    SPECIFIER,
    (
      written,
      index: string | undefined,
      flags: string,
      width: string,
      precision: string | undefined,
      conversion: string,
    ) => {
      if (written === "%%" || written === "%n") return written === "%%" ? "%" : "\n";
      const specifier = {
        written,
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        conversion,
      };
      ensureTranslated(specifier);
      const argument = args[index === undefined ? next++ : Number(index) - 1];
      if (argument === undefined)
        throw invalid(
          `The format has no argument for ${written}.`,
          "Give one for each specifier. They count from 1.",
        );
      const plain = converted(specifier, argument);
      const text = /[A-Z]/.test(conversion) ? plain.toUpperCase() : plain;
      return flags.includes("-") ? text.padEnd(specifier.width) : text.padStart(specifier.width);
    },
  );
  // Java writes half of a character as a question mark.
  return result.replace(/\p{Surrogate}/gu, "?");
}

/** Plain text, then digits that may be grouped, then perhaps a fraction, and plain text again. */
const NUMBER_PATTERN =
  /^([^#0,.;%‰¤'E-]*)(?=[#0])((?:#,?)*(?:0,?)*)(?<!,)(?:\.(?=[#0])(0*)(#*))?([^#0,.;%‰¤'E-]*)$/;
/** DecimalFormat prints no more of a double. */
const MOST_PLACES = 340;

/** A tie in the shortest digits is settled by the exact value of the double, and a true tie goes to the even digit. */
function tieGoesUp(value: number | bigint, places: number, kept: bigint): boolean {
  if (typeof value === "bigint" || Number.isInteger(value * 2 ** (places + 1))) return kept % 2n === 1n;
  // Java rounds a small 5, as in 5.0E-4, by another rule.
  if (places > 100 || (kept === 0n && Math.abs(value) < 0.001))
    throw untranslated(`format_number of ${value} to ${places} places`);
  return BigInt(Math.abs(value).toFixed(places).replace(".", "")) > kept;
}

function formatNumber(type: SparkType, value: number | bigint, format: number | string): string | null {
  if (typeof format === "number" && format < 0) return null;
  if (typeof format === "number" && format > MOST_PLACES)
    throw untranslated(`format_number to ${format} places`);
  const pattern =
    typeof format === "string" && format !== ""
      ? format
      : `#,##0${format ? ".".padEnd(format + 1, "0") : ""}`;
  const [, prefix, integer, required = "", optional = "", suffix = ""] =
    (pattern.length <= 2 * MOST_PLACES ? NUMBER_PATTERN.exec(pattern) : null) ?? [];
  const places = required.length + optional.length;
  if (prefix === undefined || integer === undefined || places > MOST_PLACES)
    throw untranslated(`the number format ${pattern.slice(0, 80)}`);
  if (Number.isNaN(value)) return "NaN";
  if (typeof value === "number" && !Number.isFinite(value))
    return `${value < 0 ? "-" : ""}${prefix}∞${suffix}`;
  const digits =
    typeof value === "number"
      ? digitsOfDouble(value)
      : digitsOfDecimal(value, type.kind === "decimal" ? type.scale : 0);
  const [whole, fraction] = rounded(digits, places, (kept) => tieGoesUp(value, places, kept));
  // With no 0 at all in a pattern that has a point, the last # before it counts as one.
  const least = integer.replace(/[#,]/g, "").length || Number(required === "" && places > 0);
  const padded = whole.replace(/^0/, "").padStart(least, "0");
  const shown = fraction.replace(/0+$/, "").padEnd(required.length, "0");
  const before = integer.includes(",")
    ? grouped(padded, integer.length - integer.lastIndexOf(",") - 1)
    : padded;
  return `${digits.isNegative ? "-" : ""}${prefix}${shown === "" ? before || "0" : `${before}.${shown}`}${suffix}`;
}

export const PRINTING: Functions = {
  "format_string, printf": {
    takes: "string, any...",
    translate(call, format, ...args) {
      // Spark hands Java its inner form of other values, such as a count of days for a date.
      const odd = args.find(
        ({ type }) => !isNumeric(type) && !["string", "boolean", "void"].includes(type.kind),
      );
      if (odd !== undefined)
        throw untranslated(`${call.name} of ${typeName(odd.type)}, unless it is cast to text,`);
      const compute = (text: string | null, ...values: Datum[]): string | null =>
        text &&
        formatString(
          text,
          args.map(({ type }, at) => ({
            type,
            value: values[at] ?? null,
            text: (values[args.length + at] ?? "null") as string,
          })),
        );
      const texts = args.map((arg) => cast(arg, STRING, call));
      return call.native(
        { name: "format_string", gives: STRING, takesNulls: true, compute },
        format,
        ...args,
        ...texts,
      );
    },
  },
  format_number: {
    takes: "=numeric, =int|string",
    translate: (call, value, format) =>
      call.native(
        { name: "format_number", gives: STRING, compute: formatNumber.bind(null, value.type) },
        value,
        format,
      ),
  },
};
