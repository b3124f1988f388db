// lakescope maintain
import { invalid } from "../../format/base/errors";
import { measure, planSteps, reportSince, runSteps } from "../../format/features/health/maintain";
import type { Work } from "../../format/model/work";
import { withShortListings } from "../service/preview-pages";
import type { TableService } from "../service/service";
import { type ChangeOptions, exitStatusOf, printChange, printPlanned, resultJson } from "./changes";
import { confirm, ensureCanAsk } from "./confirm";
import { EXIT, printJsonLine, printLines, tableLines } from "./terminal";

export interface MaintainOptions extends ChangeOptions {
  readonly tag?: string;
}

export async function runMaintain(
  service: TableService,
  given: string,
  options: MaintainOptions,
  work: Work,
): Promise<number> {
  const { tag, quarantine, dryRun = false, yes = false } = options;
  if (!dryRun) await service.ensureWritable(given, { kind: "maintain" });
  if (tag === "") throw invalid("--tag is empty.", "Give the tag a name.");
  const table = await service.open(given);
  if (!dryRun && !yes) ensureCanAsk("Maintenance");
  await using planned = await planSteps(table, { kind: "maintain", tag, quarantine }, work, (change) =>
    service.plan(given, change, work),
  );
  const { steps } = planned;
  if (dryRun) {
    for (const { plan } of steps)
      printPlanned({ ...plan, preview: withShortListings(plan.preview) }, options);
    return EXIT.done;
  }
  const previews = steps.map(({ plan }) => plan.preview);
  if (!yes) await confirm(previews, work);

  const before = await measure(table, work);
  const outcome = await runSteps(steps, work, ({ plan }, finished) =>
    printChange(plan.preview, finished, options),
  );
  const report = "summary" in outcome ? await reportSince(before, table, work) : undefined;
  if (report !== undefined && options.json === true)
    printJsonLine({ ...resultJson(report.result), applied: false, summary: report.summary });
  else if (report !== undefined) printLines(["", ...tableLines(report.result), report.summary]);
  return exitStatusOf(given, outcome);
}
