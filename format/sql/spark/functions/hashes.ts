// Digests of bytes, and Spark's own hashes of any values.
import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { sparkMurmur3 } from "../../../codec/murmur3";
import { xxhash64 } from "../../../codec/xxhash64";
import { asBuffer, signedToBytes } from "../../../model/value";
import { notSpark, untranslated } from "../values/errors";
import { type Datum, converted, wholeNumberOf } from "../values/typed";
import { INT, LONG, STRING, type SparkType, VOID, holds, typeName } from "../values/types";
import { type Functions, type SparkFunction, nativeFunction, sqlFunction } from "./definition";

/** Spark holds a decimal of up to so many digits as a long. */
const LONG_DIGITS = 18;

/** Every NaN hashes as Java's own, and -0 as 0. */
function floatingBytes(value: number, isFloat: boolean): Buffer {
  const bytes = Buffer.alloc(isFloat ? 4 : 8);
  if (Number.isNaN(value)) bytes.writeUInt16LE(isFloat ? 0x7fc0 : 0x7ff8, bytes.length - 2);
  else if (isFloat) bytes.writeFloatLE(value + 0);
  else bytes.writeDoubleLE(value + 0);
  return bytes;
}

/** The bytes of each simple value inside this one, in order. A null has none. */
function leavesOf(type: SparkType, value: Datum = null): Buffer[] {
  if (value === null) return [];
  if (value instanceof Uint8Array) return [asBuffer(value)];
  if (typeof value === "string") return [Buffer.from(value)];
  if (typeof value === "object")
    return type.kind === "struct"
      ? type.members.flatMap((member, at) => leavesOf(member.type, value[at]))
      : value.flatMap((element) => leavesOf(type.kind === "array" ? type.element : VOID, element));
  if (type.kind === "float" || type.kind === "double")
    return [floatingBytes(Number(value), type.kind === "float")];
  if (type.kind === "decimal" && type.precision > LONG_DIGITS) return [signedToBytes(BigInt(value))];
  const bytes = Buffer.alloc(typeof value === "bigint" ? 8 : 4);
  if (typeof value === "bigint") bytes.writeBigInt64LE(value);
  else bytes.writeInt32LE(Number(value));
  return [bytes];
}

/** The hash of each value is the seed for the next. */
function chainedHash<Hash extends Datum>(
  gives: SparkType,
  seed: Hash,
  hash: (bytes: Buffer, seed: Hash) => Hash,
): SparkFunction {
  return {
    takes: "any, any...",
    translate(call, ...args) {
      for (const { type } of args) {
        if (holds(type, ({ kind }) => kind === "map" || kind === "variant"))
          throw notSpark(`Spark's ${call.name} takes no map and no variant.`, "Hash its parts, or its text.");
        // Spark's compiled code and its interpreter hash the older interval differently.
        if (holds(type, ({ kind }) => kind === "interval" || kind === "foreign"))
          throw untranslated(`${call.name} of ${typeName(type)}`);
      }
      const compute = (...values: Datum[]): Hash =>
        args
          .flatMap(({ type }, at) => leavesOf(type, values[at]))
          .reduce((last, bytes) => hash(bytes, last), seed);
      return {
        ...call.native({ name: call.name, gives, takesNulls: true, compute }, ...args),
        inDuckDb: { spark: "gives a Murmur3 hash of 32 bits", duckdb: "its own of 64" },
      };
    },
  };
}

function sha2(value: string | Uint8Array, bits: number): string | null {
  if (![0, 224, 256, 384, 512].includes(bits)) return null;
  return createHash(`sha${bits || 256}`)
    .update(value)
    .digest("hex");
}

export const HASHES: Functions = {
  md5: sqlFunction("=string|binary", STRING, (value) => `md5(${value})`, "same"),
  "sha1, sha": sqlFunction("=string|binary", STRING, (value) => `sha1(${value})`, "same"),
  sha2: {
    takes: "=string|binary, int",
    translate: (call, value, bits) =>
      wholeNumberOf(bits) === 256
        ? converted(`sha256(${value.sql})`, STRING)
        : call.native({ name: "sha2", gives: STRING, compute: sha2 }, value, bits),
  },
  crc32: nativeFunction("binary", LONG, (bytes: Uint8Array) => BigInt(crc32(bytes))),
  hash: chainedHash<number>(INT, 42, sparkMurmur3),
  xxhash64: chainedHash<bigint>(LONG, 42n, xxhash64),
};
