// lakescope health
import { bytesText, countText, filesAndSizeText } from "../../format/base/display";
import { type TableError, asTableError } from "../../format/base/errors";
import type { Work } from "../../format/model/work";
import type { HealthFinding, StorageUsage, StorageCategory } from "../protocol";
import type { TableService } from "../service/service";
import type { JsonOption } from "./arguments";
import { EXIT, printJsonLine, printLines, printErrorLines, errorJson, tableLines } from "./terminal";

const CATEGORIES: Readonly<Record<StorageCategory, string>> = {
  live: "live data",
  deletes: "deletes",
  history: "held only by history",
  refs: "held only by a tag or branch",
  metadata: "metadata",
  orphans: "orphans",
  quarantine: "quarantine",
};

function findingLines({ severity, rule, message, fix, partitions, refusal }: HealthFinding): string[] {
  return [
    `${severity} ${rule}: ${message}`,
    ...partitions.map(({ partition, title }) => `  ${partition}: ${title}`),
    `  Fix: ${fix}`,
    ...(refusal === undefined ? [] : [`  Lakescope cannot run it. ${refusal.message} ${refusal.remedy}`]),
    "",
  ];
}

function storageLines({ categories, refs, totalFiles, totalBytes, filesOutside }: StorageUsage): string[] {
  const rows = Object.entries(CATEGORIES).map(([category, title]) => {
    const { files, bytes } = categories[category as StorageCategory];
    return [title, files, bytesText(bytes)];
  });
  const columns = ["storage", "files", "size"].map((name, at) => ({ name, type: at ? "long" : "string" }));
  return [
    ...tableLines({ columns, rows: [...rows, ["total", totalFiles, bytesText(totalBytes)]] }),
    ...refs.map((ref) => `The ${ref.type} ${ref.name} holds ${filesAndSizeText(ref)}.`),
    ...(filesOutside === 0
      ? []
      : [`Not counted: ${countText(filesOutside, "file")} outside the table's folder.`]),
  ];
}

function findingJson({ rule, severity, message, fix, partitions }: HealthFinding): object {
  const inside = partitions.map(({ partition, message, fix }) => ({ partition, message, fix }));
  return { rule, severity, message, fix, partitions: inside };
}

function storageJson({ totalBytes, categories, refs }: StorageUsage): object {
  const bytes = Object.entries(categories).map(([name, amount]) => [name, amount.bytes] as const);
  return { totalBytes, categories: Object.fromEntries(bytes), refs };
}

/** If a past version cannot be read, the findings are still printed, without the storage. Returns the exit status. */
export async function runHealth(
  service: TableService,
  table: string,
  options: JsonOption,
  work: Work,
): Promise<number> {
  const { findings } = await service.health(table, work);
  let usage: StorageUsage | undefined;
  let problem: TableError | undefined;
  try {
    usage = await service.storageUsage(table, work);
  } catch (error) {
    problem = asTableError(error);
  }

  if (options.json === true)
    printJsonLine({
      findings: findings.map(findingJson),
      storage: usage ? storageJson(usage) : null,
      error: problem && errorJson(problem),
    });
  else {
    printLines(findings.length === 0 ? ["No maintenance is due.", ""] : findings.flatMap(findingLines));
    if (usage !== undefined) printLines(storageLines(usage));
  }
  if (problem === undefined) return EXIT.done;
  printErrorLines(problem);
  return EXIT.failed;
}
