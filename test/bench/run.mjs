// npm run bench -- [case…] [--rounds N] [--only contender,…] [--large]. docs/performance.md gives the method.
//
// A case is a file in cases/ that exports:
//   title              the work
//   contenders(scale)  generates its tables, and returns what support/compare.mjs runs
//   targets            ratios and memory at scale 1
//   large              { peakBytes? } if the case also runs at scale 10
import { readdirSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { compare, judge } from "./support/compare.mjs";
import { resultLines, targetLine } from "./support/report.mjs";

const GREATEST_GROWTH = 12;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "3" }, only: { type: "string" }, large: { type: "boolean" } },
});
const rounds = Number(options.rounds);
const known = readdirSync(path.join(import.meta.dirname, "cases")).map((file) => path.parse(file).name);
if (positionals.some((name) => !known.includes(name)) || !(rounds >= 1)) {
  console.error(`Give a number of rounds above 0, and any of these cases: ${known.join(", ")}.`);
  process.exit(2);
}

const isChosen = ({ name }) => options.only?.split(",").some((start) => name.startsWith(start)) ?? true;

async function besidePeers(benchmark) {
  const results = await compare((await benchmark.contenders(1)).filter(isChosen), rounds);
  const hasRun = ({ of, beside = of }) => results.has(of) && results.has(beside);
  return { results, targets: benchmark.targets.filter(hasRun) };
}

async function besideItself(benchmark) {
  const ours = async (scale) =>
    (await benchmark.contenders(scale)).filter((one) => !one.peer && isChosen(one));
  const results = await compare(await ours(1), rounds);
  const targets = [];
  for (const [name, result] of await compare(await ours(10), rounds)) {
    const of = `${name}, ten times the size`;
    results.set(of, result);
    targets.push({ of, beside: name, atMost: GREATEST_GROWTH });
    if (benchmark.large.peakBytes !== undefined) targets.push({ of, peakBytes: benchmark.large.peakBytes });
  }
  return { results, targets };
}

for (const name of positionals.length > 0 ? positionals : known) {
  const benchmark = await import(`./cases/${name}.mjs`);
  if (options.large && benchmark.large === undefined) continue;
  console.log(`\n${name}: ${benchmark.title}`);
  const { results, targets } = await (options.large ? besideItself : besidePeers)(benchmark);
  console.log([...resultLines(results), ...targets.map((target) => targetLine(target, results))].join("\n"));
  if (targets.some((target) => judge(target, results).met === false)) process.exitCode = 1;
}
