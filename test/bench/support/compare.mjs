// Runs contenders in turn, each time in a new process, and holds their medians against a case's targets.
//
// A contender is { name, command, answer, env?, before?, seconds?, warmSeconds?, peer? }:
//   answer(stdout)       what it found or left behind, which must be the same for all of a case
//   before()             puts back what the last run changed; not timed
//   seconds(stdout)      replaces the process's elapsed time, where the case is about a latency
//   warmSeconds(stdout)  its own timing of the work without its start-up, shown beside the cold one
//   peer                 true for another program's work, which is not run at ten times the size
// A target is { of, beside, atMost }, a ratio of times, or { of, peakBytes }.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { python, run } from "./programs.mjs";

const LIMIT_SECONDS = Number(process.env.LAKESCOPE_BENCH_LIMIT ?? 150);

/** Undefined for a peer that hangs, as delta-rs often does on 1,000 deletion vectors. */
async function runOnce(contender) {
  await contender.before?.();
  const folder = mkdtempSync(path.join(tmpdir(), "lakescope-usage-"));
  try {
    const report = path.join(folder, "usage.json");
    const stdout = run(
      python("support/measure.py", report, String(LIMIT_SECONDS), ...contender.command),
      contender.env,
    );
    const usage = JSON.parse(readFileSync(report, "utf8"));
    if (usage.hasHung) {
      const hung = `${contender.name} did not end in ${LIMIT_SECONDS} seconds.`;
      if (!contender.peer) throw new Error(hung);
      console.error(`${hung} It is left out.`);
      return undefined;
    }
    return {
      ...usage,
      seconds: contender.seconds?.(stdout) ?? usage.seconds,
      warmSeconds: contender.warmSeconds?.(stdout),
      answer: await contender.answer(stdout),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Each contender's median times and highest peak, by name. It throws if two answers differ. */
export async function compare(contenders, rounds) {
  const samples = new Map(contenders.map(({ name }) => [name, []]));
  let first;
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders.filter(({ name }) => samples.has(name))) {
      const sample = await runOnce(contender);
      if (sample === undefined) {
        samples.delete(contender.name);
        continue;
      }
      first ??= { name: contender.name, answer: sample.answer };
      if (sample.answer === undefined || !isDeepStrictEqual(sample.answer, first.answer)) {
        throw new Error(
          `The answers differ. ${first.name}: ${JSON.stringify(first.answer)}; ${contender.name}: ${JSON.stringify(sample.answer)}`,
        );
      }
      samples.get(contender.name).push(sample);
    }
  }
  return new Map(
    [...samples].map(([name, runs]) => [
      name,
      {
        seconds: median(runs.map(({ seconds }) => seconds)),
        cpuSeconds: median(runs.map(({ cpuSeconds }) => cpuSeconds)),
        warmSeconds: runs[0].warmSeconds && median(runs.map(({ warmSeconds }) => warmSeconds)),
        peakBytes: Math.max(...runs.map(({ peakBytes }) => peakBytes)),
      },
    ]),
  );
}

/** What was measured for a target, and whether it is met. A target with no bound is only reported. */
export function judge(target, results) {
  const ours = results.get(target.of);
  if (target.peakBytes !== undefined)
    return { value: ours.peakBytes, met: ours.peakBytes < target.peakBytes };
  const value = ours.seconds / results.get(target.beside).seconds;
  return { value, met: target.atMost === undefined ? undefined : value <= target.atMost };
}
