// Checks the imports of the source in the working folder against .dependency-cruiser.mjs, and for cycles among folders.
import { dirname } from "node:path";
import { cruise } from "dependency-cruiser";
import rules from "../.dependency-cruiser.mjs";

const options = { ...rules.options, ruleSet: rules, validate: true };
const { modules, summary } = (await cruise(["client", "server", "format"], options)).output;

const imports = modules
  .flatMap(({ source, dependencies }) => dependencies.map(({ resolved }) => ({ from: source, to: resolved })))
  .filter(({ from, to }) => dirname(from) !== dirname(to));

const importedFolders = new Map(modules.map(({ source }) => [dirname(source), new Set()]));
for (const { from, to } of imports) importedFolders.get(dirname(from)).add(dirname(to));

/** dependency-cruiser counts a subfolder as part of its parent, so it would miss a cycle between the two. */
function isInFolderCycle({ from, to }) {
  // Iterating a Set also visits what is added on the way.
  const reached = new Set([dirname(to)]);
  for (const folder of reached) importedFolders.get(folder).forEach((next) => reached.add(next));
  return reached.has(dirname(from));
}

const breaches = [
  ...summary.violations.map(({ rule, from, to }) => {
    const { comment } = rules.forbidden.find(({ name }) => name === rule.name);
    return `${rule.name}: ${from} → ${to}. ${comment}`;
  }),
  ...imports.filter(isInFolderCycle).map(({ from, to }) => `folder-cycle: ${from} → ${to}`),
];
for (const breach of breaches) console.error(breach);
if (breaches.length > 0) process.exitCode = 1;
