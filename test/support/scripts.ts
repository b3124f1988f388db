// Runs whole scripts through the statement runner, as the command line does.
import { prepareScript } from "../../server/service/statements";
import { work } from "./tables";

/** Each statement's result. Unless it is a dry run, each change is committed. */
export async function runScript({ service, location }, script, options = {}) {
  const results = [];
  for (const statement of await prepareScript(service, { table: location }, script, options)) {
    const result = await statement.run(work);
    results.push(result);
    if (result.kind !== "change") continue;
    if (options.dryRun) await service.plans.discard(result.planId);
    else {
      const outcome = await service.plans.apply(result.planId, work);
      if ("reason" in outcome) throw new Error(`${statement.text} was ${outcome.kind}: ${outcome.reason}`);
    }
  }
  return results;
}

/** The rows of a script's last statement. */
export async function lastRows(table, script, options) {
  return (await runScript(table, script, options)).at(-1).rows;
}
