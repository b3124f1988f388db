// lakescope blame
import { countText, instantText } from "../../format/base/display";
import { pairingText } from "../../format/common/diff/pairing-text";
import type { Blame } from "../../format/common/diff/types";
import { blameOf } from "../../format/features/history/blame";
import type { Work } from "../../format/model/work";
import { splitColumnNames } from "../../format/sql/statements/procedures";
import type { DialectParams } from "../protocol";
import type { TableService } from "../service/service";
import { type JsonOption, selectorOf } from "./arguments";
import { countsText, rowLines, rowsJson } from "./changed-rows";
import { printJsonLine, printLines } from "./terminal";

export interface BlameOptions extends JsonOption, DialectParams {
  readonly key?: string;
  readonly at?: string;
  readonly limit: number;
}

function blameLines({ commits, columns, searched: { passed, ruledOut, read }, warnings }: Blame): string[] {
  return [
    ...commits.flatMap((found) => {
      const { id, timestampMs, operation, engine, user } = found.commit;
      const heading = [id, instantText(timestampMs), operation, user, engine].filter(Boolean).join("  ");
      const counts = [countsText(found), found.updated > 0 && pairingText(found)].filter(Boolean).join(", ");
      return [`${heading}: ${counts}`, ...rowLines(columns, found).map((line) => `  ${line}`), ""];
    }),
    `${commits.length === 0 ? "No commit" : countText(commits.length, "commit")} changed such rows. Of ${countText(passed + ruledOut + read, "commit")}, ${passed} changed no row, statistics ruled out ${ruledOut}, and ${read} had to be read.`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

export async function runBlame(
  service: TableService,
  given: string,
  where: string,
  { key, at, limit, json }: BlameOptions,
  work: Work,
): Promise<void> {
  const options = {
    where,
    key: splitColumnNames(key),
    at: at === undefined ? undefined : selectorOf(at),
    limit,
  };
  const blame = await blameOf(await service.open(given), options, work);
  if (json !== true) printLines(blameLines(blame));
  else {
    const { columns, commits, ...rest } = blame;
    const listed = commits.map(({ commit: { id, timestampMs, operation, engine, user }, ...found }) => ({
      ...{ version: id, timestamp: new Date(timestampMs).toISOString(), operation, engine, user },
      ...{ key: found.key, pairedBy: found.pairedBy },
      ...rowsJson(columns, found),
    }));
    printJsonLine({ commits: listed, ...rest });
  }
}
