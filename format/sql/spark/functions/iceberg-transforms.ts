// Iceberg's partition transforms, as the functions that its catalogs offer in the namespace `system`.
import { floorMod } from "../../../base/time";
import { type TimeUnit, bucketOf, truncate, unitsSinceEpoch } from "../../../codec/partition-transforms";
import type { DataType, Scalar } from "../../../model/schema";
import { notSpark, untranslated } from "../values/errors";
import type { Typed } from "../values/typed";
import { DATE, INT, type SparkType, bitsOf, isDatetime, isIntegral, typeName } from "../values/types";
import type { Functions, SparkFunction } from "./definition";

function canTruncate(type: SparkType): boolean {
  return isIntegral(type) || ["decimal", "string", "binary"].includes(type.kind);
}

/** Iceberg converts no argument, and takes no bare NULL. */
function ensureTaken(name: string, { type }: Typed, isTaken: (type: SparkType) => boolean): void {
  if (!isTaken(type)) throw notSpark(`${name} does not take ${typeName(type)} there.`, "CAST the argument.");
}

/** Iceberg's own arithmetic overflows in silence, and the result is then no truncation. */
function truncated(type: SparkType, width: number, value: Scalar): Scalar {
  if (typeof value === "string" || value instanceof Uint8Array) return truncate(value, width);
  const result = BigInt(value) - floorMod(BigInt(value), BigInt(width));
  const fits =
    type.kind === "decimal"
      ? result > -(10n ** BigInt(type.precision))
      : BigInt.asIntN(bitsOf(type), result) === result && (type.kind === "long" || width <= 2 ** 30);
  if (!fits) throw untranslated(`system.truncate where it overflows ${typeName(type)}`);
  return typeof value === "bigint" ? result : Number(result);
}

function sizedTransform(
  isTaken: (type: SparkType) => boolean,
  gives: SparkType | undefined,
  transform: (type: SparkType, size: number, value: Scalar) => Scalar,
): SparkFunction {
  return {
    takes: "any, any",
    translate(call, size, value) {
      const { name } = call;
      ensureTaken(name, size, (type) => isIntegral(type) && type.kind !== "long");
      ensureTaken(name, value, isTaken);
      const compute = (count: number, each: Scalar): Scalar => {
        if (count < 1) throw untranslated(`${name} with a size below 1`);
        return transform(value.type, count, each);
      };
      return call.native({ name, gives: gives ?? value.type, compute }, size, value);
    },
  };
}

function timeTransform(unit: TimeUnit): SparkFunction {
  return {
    takes: "any",
    translate(call, value) {
      const { name } = call;
      ensureTaken(name, value, (type) => isDatetime(type) && (unit !== "hour" || type.kind !== "date"));
      const source: DataType = { kind: value.type.kind === "date" ? "date" : "timestamp" };
      const compute = (time: Scalar): number => unitsSinceEpoch(unit, source, time);
      return call.native({ name, gives: unit === "day" ? DATE : INT, compute }, value);
    },
  };
}

export const ICEBERG_TRANSFORMS: Functions = {
  "system.bucket": sizedTransform(
    (type) => canTruncate(type) || isDatetime(type),
    INT,
    (type, count, value) => bucketOf(type.kind === "decimal" ? type : { kind: "long" }, value, count),
  ),
  "system.truncate": sizedTransform(canTruncate, undefined, truncated),
  "system.years": timeTransform("year"),
  "system.months": timeTransform("month"),
  "system.days": timeTransform("day"),
  "system.hours": timeTransform("hour"),
};
