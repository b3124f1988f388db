// lakescope explain
import { type Command, Option } from "commander";
import { bytesText, countText, numberText } from "../../format/base/display";
import { explanationLines } from "../../format/features/explain/lines";
import type { Explanation } from "../../format/features/explain/types";
import type { WhatIf } from "../../format/features/what-if/types";
import type { ProposalText } from "../../format/model/layout-proposal";
import type { Work } from "../../format/model/work";
import type { DialectParams } from "../protocol";
import type { TableService } from "../service/service";
import {
  type JsonOption,
  VERSION_FORMS,
  dialectOption,
  inDialect,
  selectorOf,
  tableCommand,
} from "./arguments";
import { printJsonLine, printLines, tableLines } from "./terminal";

interface ExplainOptions extends ProposalText, JsonOption, DialectParams {
  readonly at?: string;
}

const LAYOUT_OPTIONS = ["partitionBy", "sortBy", "zorderBy", "targetSize"] as const;

function whatIfLines({ table, filters, sample, warnings, changes, targetFileBytes }: WhatIf): string[] {
  const names = ["filter", "files now", "size now", "files after", "size after", "change"];
  const columns = names.map((name) => ({ name, type: /^(files|size)/.test(name) ? "long" : "string" }));
  const rows = [...filters, { ...table, filter: "(the whole table)", verdict: "" }].map(
    ({ filter, now, after, verdict }) => [
      filter,
      ...[now, after].flatMap(({ files, bytes }) => [numberText(files), bytesText(bytes)]),
      verdict === "worse" ? "WORSE" : verdict,
    ],
  );
  const basis = `${sample.isWhole ? "all" : "a sample of"} ${countText(sample.rows, "row")} in ${countText(sample.files, "file")}`;
  return [
    `After a full rewrite into files of ${bytesText(targetFileBytes)}, estimated from ${basis}:`,
    "",
    ...tableLines({ columns, rows }),
    "",
    ...warnings.map((warning) => `Warning: ${warning}`),
    "Nothing was changed. To do it, give these to lakescope sql:",
    ...changes.map(({ sql }) => `  ${sql};`),
  ];
}

async function runExplain(
  service: TableService,
  given: string,
  filters: readonly string[],
  options: ExplainOptions,
  work: Work,
): Promise<void> {
  const table = await service.open(given);
  const { explain } = await import("../../format/features/explain/explain");
  const at = options.at === undefined ? undefined : selectorOf(options.at);
  let estimate: WhatIf | undefined;
  if (LAYOUT_OPTIONS.some((name) => options[name] !== undefined)) {
    const { parseProposal } = await import("../../format/common/layout-sql");
    const { whatIf } = await import("../../format/features/what-if/what-if");
    estimate = await whatIf(table, { proposal: parseProposal(options), filters }, work);
  }
  // With an estimate, text output shows only that. JSON still has a line for each filter, and the first gains `whatIf`.
  const explanations: Explanation[] = [];
  for (const filter of estimate === undefined || options.json === true ? filters : [])
    explanations.push(await explain(table, { filter, at }, work));

  if (options.json === true) {
    for (const [index, explanation] of explanations.entries())
      printJsonLine({ ...explanation, whatIf: index === 0 ? estimate : undefined });
  } else if (estimate !== undefined) printLines(whatIfLines(estimate));
  else printLines(explanations.flatMap((each) => ["", ...explanationLines(each)]).slice(1));
}

export function addExplainCommand(program: Command, service: TableService, newWork: () => Work): void {
  tableCommand(
    program,
    "explain",
    "show which files a filter reads and why, or estimate that for another partitioning or order",
  )
    .argument("<predicates...>", "each a condition, as after WHERE")
    .addOption(new Option("--at <version>", VERSION_FORMS).conflicts([...LAYOUT_OPTIONS]))
    .option("--partition-by <fields>", "estimate for this partitioning, as in 'day(ts), region'; '' for none")
    .option("--sort-by <fields>", "estimate for this sort order, as in 'city, ts DESC'")
    .addOption(new Option("--zorder-by <columns>", "estimate for a Z-order by these").conflicts("sortBy"))
    .option("--target-size <size>", "estimate for files of this size, as in 128MB")
    .addOption(dialectOption())
    .option("--json", "print a line of JSON for each predicate")
    .action(async (table: string, filters: string[], options: ExplainOptions) =>
      runExplain(service, table, filters, options, await inDialect(service, options, newWork())),
    );
}
