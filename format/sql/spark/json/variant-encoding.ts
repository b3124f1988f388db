// JSON in Parquet's variant encoding. DuckDB's own conversion makes each fraction a double, and JSON's null SQL's.
import { getOrCreate } from "../../../base/collections";
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { parseInteger, signedToBytes } from "../../../model/value";
import { type JsonNode, isWholeNumber } from "./parse";

/** The ids of the primitive types that JSON needs. Those of wider integers and decimals follow the first. */
const [NULL, TRUE, FALSE, INT8, DOUBLE, DECIMAL4, STRING] = [0, 1, 2, 3, 7, 8, 16];

/** The first bytes of a container or of the metadata, when every count, id and offset has four bytes. */
const [OBJECT, ARRAY, METADATA] = [0b0111_1110, 0b0001_1111, 0b1100_0001];

function primitive(id: number, ...body: Uint8Array[]): Buffer {
  return Buffer.concat([Uint8Array.of(id << 2), ...body]);
}

function words(values: readonly number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  values.forEach((value, at) => bytes.writeUInt32LE(value, 4 * at));
  return bytes;
}

function container(header: number, ids: readonly number[], parts: readonly Buffer[]): Buffer {
  let end = 0;
  const offsets = parts.map(({ length }) => (end += length));
  return Buffer.concat([Uint8Array.of(header), words([parts.length, ...ids, 0, ...offsets]), ...parts]);
}

/** As Spark chooses: the narrowest integer, else a decimal if it has no exponent and fits, else a double. */
function numberBytes(text: string): Buffer {
  const width = isWholeNumber(text)
    ? [8, 16, 32, 64].findIndex((bits) => parseInteger(text, bits) !== undefined)
    : -1;
  if (width >= 0) return primitive(INT8 + width, signedToBytes(BigInt(text), 2 ** width).reverse());
  if (!/e/i.test(text)) {
    const [unscaled, scale] = [BigInt(text.replace(".", "")), text.split(".")[1]?.length ?? 0];
    const digits = Math.max(String(unscaled).replace("-", "").length, scale);
    const size = [9, 18, MAX_DECIMAL_PRECISION].findIndex((most) => digits <= most);
    if (size >= 0)
      return primitive(
        DECIMAL4 + size,
        Uint8Array.of(scale),
        signedToBytes(unscaled, 4 * 2 ** size).reverse(),
      );
  }
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleLE(Number(text));
  return primitive(DOUBLE, bytes);
}

function hasRepeatedKey(node: JsonNode): boolean {
  if (node.kind === "array") return node.items.some(hasRepeatedKey);
  if (node.kind !== "object") return false;
  return (
    new Map(node.entries).size < node.entries.length ||
    node.entries.some(([, value]) => hasRepeatedKey(value))
  );
}

/** The metadata, and then the value. Undefined if an object repeats a key, which a variant cannot. */
export function variantBytes(root: JsonNode): Buffer | undefined {
  if (hasRepeatedKey(root)) return undefined;
  const ids = new Map<string, number>();
  function encode(node: JsonNode): Buffer {
    switch (node.kind) {
      case "null":
        return primitive(NULL);
      case "boolean":
        return primitive(node.text === "true" ? TRUE : FALSE);
      case "number":
        return numberBytes(node.text);
      case "string":
        return primitive(STRING, words([Buffer.byteLength(node.text)]), Buffer.from(node.text));
      case "array":
        return container(ARRAY, [], node.items.map(encode));
      case "object": {
        const entries = node.entries.toSorted(([one], [other]) => (one < other ? -1 : 1));
        const keys = entries.map(([key]) => getOrCreate(ids, key, () => ids.size));
        return container(
          OBJECT,
          keys,
          entries.map(([, value]) => encode(value)),
        );
      }
    }
  }
  const value = encode(root);
  return Buffer.concat([
    container(
      METADATA,
      [],
      [...ids.keys()].map((key) => Buffer.from(key)),
    ),
    value,
  ]);
}
