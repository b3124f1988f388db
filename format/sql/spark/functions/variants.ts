// Functions of variants, and the path operator, as in `payload:items[0].id`.
import { invalid } from "../../../base/errors";
import { cast, tryCast } from "../casts/cast";
import { VARIANT, variantStep } from "../casts/variants";
import { readJson } from "../json/parse";
import { variantSteps } from "../json/paths";
import { variantBytes } from "../json/variant-encoding";
import { parseSchema } from "../syntax/types";
import { notSpark } from "../values/errors";
import { type Environment, type Typed, converted, typed } from "../values/typed";
import { BINARY, BOOLEAN } from "../values/types";
import type { Functions, SparkFunction } from "./definition";

function variantAt(variant: Typed, { literal }: Typed): Typed {
  if (typeof literal !== "string") return converted("NULL", VARIANT);
  const steps = variantSteps(literal);
  if (steps === undefined)
    throw notSpark(`'${literal}' is not a path into a variant.`, "Write one such as '$.items[0].id'.");
  return typed(steps.reduce<string>(variantStep, variant.sql), VARIANT);
}

function variantGet(convert: typeof cast): SparkFunction {
  return {
    takes: "=variant, =string!, =string!?",
    translate: (call, variant, path, ...[type]) =>
      convert(variantAt(variant, path), type ? parseSchema(type.literal ?? "") : VARIANT, call),
  };
}

export function parsedVariant(text: Typed, isTry: boolean, environment: Environment): Typed {
  function compute(json: string): Uint8Array | null {
    const node = readJson(json, {});
    const bytes = node.kind === "malformed" ? undefined : variantBytes(node);
    if (bytes !== undefined || isTry) return bytes ?? null;
    throw invalid(
      `The text '${json.slice(0, 80)}' ${node.kind === "malformed" ? "is not JSON" : "repeats a key"}.`,
      "Correct it, or use try_parse_json to get null for it.",
    );
  }
  const bytes = environment.native({ name: `variant of JSON ${isTry}`, gives: BINARY, compute }, text);
  return typed(`variant_bytes_to_variant(${bytes.sql})`, VARIANT);
}

export const VARIANTS: Functions = {
  ":": { takes: "=variant, string!", translate: (_, variant, path) => variantAt(variant, path) },
  variant_get: variantGet(cast),
  try_variant_get: variantGet(tryCast),
  parse_json: { takes: "=string", translate: (call, text) => parsedVariant(text, false, call) },
  try_parse_json: { takes: "=string", translate: (call, text) => parsedVariant(text, true, call) },
  is_variant_null: {
    takes: "=variant",
    translate: (_, { sql }) => typed(`${sql} IS NOT NULL AND variant_type(${sql}) = 'VARIANT_NULL'`, BOOLEAN),
  },
};
