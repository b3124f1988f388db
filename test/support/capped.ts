// The built command line under caps on memory and time, and the makings of files that would exceed them.
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { constants, deflateRawSync } from "node:zlib";
import { expect } from "vitest";
import { limitText } from "../../format/base/limits";
import { lakescope } from "./bundles";
import { temporaryFolder } from "./tables";

export const MB = 1024 ** 2;

/**
 * Expects a refusal that names `subject`, the limit and a remedy. The heap flag does not cover buffers, WebAssembly or
 * DuckDB, so the process also reports its peak memory. The time is processor time, which a busy machine does not stretch.
 */
export async function expectRefusal(args, limit, subject, { peakMb = 300, seconds = 10, input = "" } = {}) {
  const report = path.join(temporaryFolder(), "usage.json");
  writeFileSync(
    `${report}.cjs`,
    `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(report)}, JSON.stringify(process.resourceUsage())));`,
  );
  const nodeArgs = ["--max-old-space-size=256", "--require", `${report}.cjs`];
  const { status, stderr } = await lakescope(args, { nodeArgs, input, timeout: 60_000 });
  expect(stderr).toContain(`${subject} is past Lakescope's limit of ${limitText(limit)}`);
  expect(stderr.trimEnd().split("\n")).toHaveLength(2);
  expect(status).toBe(2);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(report, "utf8"));
  expect(maxRSS / 1024).toBeLessThan(peakMb);
  expect((userCPUTime + systemCPUTime) / 1e6).toBeLessThan(seconds);
}

export function fileOf(name, ...parts) {
  const file = path.join(temporaryFolder(), name);
  writeFileSync(file, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return file;
}

/** Replaces a file with one that takes no room on the disk. */
export function sparse(file, size, head = "", tail = Buffer.alloc(0)) {
  writeFileSync(file, head);
  truncateSync(file, size - tail.length);
  writeFileSync(file, tail, { flag: "a" });
  return file;
}

/** Raw deflate of so many megabytes of spaces, made by repeating one. */
export function deflateBomb(megabytes) {
  const piece = deflateRawSync(Buffer.alloc(MB, " "), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([...Array(megabytes).fill(piece), Buffer.of(3, 0)]);
}

/** Its trailer is wrong, and is never reached. */
export const gzipBomb = (megabytes) =>
  Buffer.concat([Buffer.from("1f8b0800000000000003", "hex"), deflateBomb(megabytes), Buffer.alloc(8)]);

export function varint(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) + 128);
  return Buffer.of(...bytes, value);
}

/** A number as Avro and Thrift write it. */
export const zigzag = (value) => varint(value < 0 ? -2 * value - 1 : 2 * value);

/** An Avro file of one block, whose records have one field of this type. */
export function avroOf(type, codec, count, block) {
  const sized = (text) => [zigzag(text.length), text];
  const schema = JSON.stringify({ type: "record", name: "r", fields: [{ name: "a", type }] });
  const header = [zigzag(2), ...["avro.schema", schema, "avro.codec", codec].flatMap(sized), zigzag(0)];
  const sync = "0123456789abcdef";
  return fileOf("a.avro", "Obj\x01", ...header, sync, zigzag(count), zigzag(block.length), block, sync);
}
