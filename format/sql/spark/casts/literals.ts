// The type and value of each literal.
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import type { Literal } from "../syntax/tree";
import { notSpark, untranslated } from "../values/errors";
import { type Environment, type Typed, literalOf } from "../values/typed";
import {
  BINARY,
  BOOLEAN,
  DATE,
  DOUBLE,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  VOID,
  decimalOf,
} from "../values/types";
import { cast } from "./cast";
import { isTimeText } from "./times";

const INTEGERS = [
  ["Y", "byte", 8],
  ["S", "short", 16],
  ["", "int", 32],
  ["L", "long", 64],
] as const;

const TIME_TYPES = new Map([
  ["date", DATE],
  ["timestamp", TIMESTAMP],
  ["timestamp_ltz", TIMESTAMP],
  ["timestamp_ntz", TIMESTAMP_NTZ],
]);

function decimalLiteral(text: string): Typed {
  const [, sign = "", whole = "", fraction = "", exponent = "0"] =
    /^(-?)(\d*)\.?(\d*)(?:e(.*))?$/i.exec(text) ?? [];
  const shift = Number(exponent) - fraction.length;
  const scale = Math.max(0, -shift);
  const tooLong = (): Error => notSpark(`${text} has more than ${MAX_DECIMAL_PRECISION} digits.`);
  if (Math.abs(shift) > MAX_DECIMAL_PRECISION) throw tooLong();
  const digits = String(BigInt(whole + fraction) * 10n ** BigInt(shift + scale)).padStart(scale, "0");
  if (digits.length > MAX_DECIMAL_PRECISION) throw tooLong();
  const point = digits.length - scale;
  return literalOf(
    `${sign}${digits.slice(0, point) || "0"}${scale > 0 ? "." : ""}${digits.slice(point)}`,
    decimalOf(digits.length, scale),
  );
}

function numberLiteral(text: string, written = ""): Typed {
  const suffix = written.toUpperCase();
  const unfit = (): Error => notSpark(`${text}${written} is not a number that Spark reads.`);
  if (suffix === "F" || suffix === "D" || (suffix === "" && /e/i.test(text))) {
    const type: SparkType = suffix === "F" ? { kind: "float" } : DOUBLE;
    if (!Number.isFinite(suffix === "F" ? Math.fround(Number(text)) : Number(text))) throw unfit();
    return literalOf(text, type);
  }
  if (/^-?\d+$/.test(text)) {
    const value = BigInt(text);
    const [, kind] =
      INTEGERS.find(
        ([mark, , bits]) =>
          (mark === suffix || (suffix === "" && mark === "L")) && BigInt.asIntN(bits, value) === value,
      ) ?? [];
    if (kind !== undefined) return literalOf(String(value), { kind });
  }
  if (suffix !== "" && suffix !== "BD") throw unfit();
  return decimalLiteral(text);
}

export function literalValue({ form, text, suffix }: Literal, environment: Environment): Typed {
  const same = (value: Typed): Typed => ({ ...value, inDuckDb: "same" });
  if (form === "null") return same(literalOf(null, VOID));
  if (form === "boolean") return same({ ...literalOf(text, BOOLEAN), sql: text });
  if (form === "number") return same({ ...numberLiteral(text, suffix), isWritten: true });
  if (form === "string" || form === "r") {
    if (/\p{Surrogate}/u.test(text)) throw untranslated("text with half of a surrogate pair");
    return same(literalOf(text));
  }
  if (form === "x" && /^[\da-f]*$/i.test(text))
    return same(literalOf((text.length % 2 === 0 ? text : `0${text}`).replace(/../g, "\\x$&"), BINARY));
  const type = TIME_TYPES.get(form);
  if (type !== undefined && isTimeText(text, type)) return cast(literalOf(text), type, environment);
  if (form === "time") throw untranslated("a TIME literal");
  throw notSpark(`${form.toUpperCase()} '${text}' is not a literal that Spark reads.`);
}
