// Casts to text, and between text and bytes.
import { javaDoubleText } from "../values/double-text";
import { untranslatedSql } from "../values/errors";
import { eachElement, entryType, membersOf } from "../values/nested";
import { type Typed, converted, typed } from "../values/typed";
import { BINARY, STRING, isIntegral } from "../values/types";
import { bind } from "../values/variables";
import type { Caster, Conversion } from "./conversion";
import { digitsOf, rescaled } from "./digits";

/** Enough digits of a float to tell whether it lies halfway between two shorter numbers. */
const FLOAT_DIGITS = 30;

/** Java writes a number below 0.001, or from ten million, as `1.5E7`. DuckDB's shortest digits are rearranged. */
function doubleText(sql: string): string {
  // The least numbers need only one digit, but Java gives the nearest two.
  const shortest = `CASE WHEN abs(${sql}) < 1e-322 THEN printf('%.1e', abs(${sql})) ELSE CAST(abs(${sql}) AS VARCHAR) END`;
  const scientific = bind(`string_split(${shortest}, 'e')`, (parts) =>
    bind(`replace(${parts}[1], '.', '')`, (digits) => {
      const whole = `length(split_part(${parts}[1], '.', 1))`;
      const exponent = `coalesce(CAST(${parts}[2] AS INTEGER), 0) + ${whole} - 1 - length(${digits}) + length(ltrim(${digits}, '0'))`;
      const mantissa = bind(
        `trim(${digits}, '0')`,
        (kept) => `concat(${kept}[1], '.', coalesce(nullif(${kept}[2:], ''), '0'))`,
      );
      return `concat(${mantissa}, 'E', ${exponent})`;
    }),
  );
  return `CASE WHEN isnan(${sql}) THEN 'NaN' WHEN ${sql} = 0 OR (abs(${sql}) >= 1e-3 AND abs(${sql}) < 1e7) THEN CAST(${sql} AS VARCHAR)
    ELSE (CASE WHEN ${sql} < 0 THEN '-' WHEN ${sql} > 0 THEN '' END) || (CASE WHEN isinf(${sql}) THEN 'Infinity' ELSE ${scientific} END) END`;
}

/** The fewest digits, from two, that give the float back. DuckDB prints some floats with a double's digits. */
function floatText(value: number): string {
  const exact = digitsOf(value.toExponential(FLOAT_DIGITS));
  if (exact === undefined || value === 0) return javaDoubleText(value);
  let shortest = value;
  for (let dropped = FLOAT_DIGITS - 1; dropped > 0; dropped--) {
    const places = exact.scale - dropped;
    shortest = Number(`${rescaled(exact, places, "half-even")}e${-places}`);
    if (Math.fround(shortest) === value) break;
  }
  return javaDoubleText(shortest);
}

function nestedText(value: Typed, conversion: Conversion): string | undefined {
  const { sql, type } = value;
  const shown = (inner: Typed): string => `coalesce(${conversion.cast(inner, STRING).sql}, 'null')`;
  const joined = (list: Typed, open: string, close: string): string =>
    `CASE WHEN ${sql} IS NOT NULL THEN concat('${open}', list_aggregate(${list.sql}, 'string_agg', ', '), '${close}') END`;
  if (type.kind === "array")
    return joined(
      eachElement(sql, type.element, (element) => typed(shown(element), STRING)),
      "[",
      "]",
    );
  if (type.kind === "map") {
    const entryText = (entry: Typed): Typed =>
      typed(`concat_ws(' -> ', ${membersOf(entry).map(shown).join(", ")})`, STRING);
    return joined(eachElement(`map_entries(${sql})`, entryType(type.key, type.value), entryText), "{", "}");
  }
  if (type.kind !== "struct") return undefined;
  return `CASE WHEN ${sql} IS NOT NULL THEN concat('{', concat_ws(', ', ${membersOf(value).map(shown).join(", ")}), '}') END`;
}

export const toText: Caster = (value, to, conversion) => {
  const { sql, type } = value;
  if (to.kind === "binary" && type.kind === "string") return typed(`encode(${sql})`, BINARY);
  if (to.kind !== "string") return undefined;
  if (isIntegral(type) || type.kind === "boolean") return converted(sql, STRING, "same");
  // DuckDB leaves out the zero before the point if the type has no room for a digit there.
  if (type.kind === "decimal")
    return type.precision > type.scale
      ? converted(sql, STRING, "same")
      : typed(`replace(CAST(${sql} AS VARCHAR), '.', '0.')`, STRING);
  if (type.kind === "double") return typed(doubleText(sql), STRING);
  if (type.kind === "float")
    return conversion.native({ name: "float text", gives: STRING, compute: floatText }, value);
  if (type.kind === "binary") {
    const refusal = untranslatedSql("a cast to text of bytes that are not UTF-8");
    return typed(`CASE WHEN ${sql} IS NOT NULL THEN coalesce(TRY(decode(${sql})), ${refusal}) END`, STRING);
  }
  const nested = nestedText(value, conversion);
  return nested === undefined ? undefined : typed(nested, STRING);
};
