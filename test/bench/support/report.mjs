// A case's figures, as lines for a terminal.
import { judge } from "./compare.mjs";

const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;
const duration = (seconds) =>
  seconds < 0.1 ? `${(seconds * 1000).toFixed(2)} ms` : `${seconds.toFixed(2)} s`;
const ratio = (value) => (value <= 0.5 ? `1/${(1 / value).toFixed(1)}` : `${value.toFixed(2)}×`);

export function resultLines(results) {
  const width = Math.max(...[...results.keys()].map((name) => name.length));
  return [...results].map(([name, { seconds, cpuSeconds, warmSeconds, peakBytes }]) =>
    [
      `  ${name.padEnd(width)}`,
      duration(seconds).padStart(9),
      megabytes(peakBytes).padStart(8),
      `processor ${duration(cpuSeconds)}`,
      ...(warmSeconds === undefined ? [] : [`without start-up ${duration(warmSeconds)}`]),
    ].join("  "),
  );
}

export function targetLine(target, results) {
  const { value, met } = judge(target, results);
  const verdict = met ? "met" : "MISSED";
  if (target.peakBytes !== undefined) {
    return `  ${target.of}: ${megabytes(value)}, must be under ${megabytes(target.peakBytes)}: ${verdict}`;
  }
  const bound = met === undefined ? "" : `, must be within ${ratio(target.atMost)}: ${verdict}`;
  return `  ${target.of}: ${ratio(value)} the time of ${target.beside}${bound}`;
}
