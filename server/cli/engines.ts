// lakescope engines
import type { Command } from "commander";
import type { Compatibility } from "../../format/features/engines/engines";
import type { Work } from "../../format/model/work";
import type { TableService } from "../service/service";
import { type JsonOption, tableCommand } from "./arguments";
import { printJsonLine, printLines, tableLines } from "./terminal";

function compatibilityLines({ features, engines, reasons }: Compatibility): string[] {
  const columns = ["engine", "read", "write", "release"].map((name) => ({ name, type: "string" }));
  const rows = engines.map(({ name, version, read, write }) => [name, read.answer, write.answer, version]);
  return [
    "The table has:",
    ...features.map(({ title, detail }) => `  ${title}${detail === "" ? "" : `: ${detail}`}`),
    "",
    ...tableLines({ columns, rows }),
    "",
    ...reasons,
    "Writing means appending rows. --json gives the source and date of every answer.",
  ];
}

export function addEnginesCommand(program: Command, service: TableService, newWork: () => Work): void {
  tableCommand(program, "engines", "say which engines can read a table, and which can write to it")
    .option("--json", "print the features, the answers and their sources as JSON")
    .action(async (table: string, options: JsonOption) => {
      const { enginesFor } = await import("../../format/features/engines/engines");
      const compatibility = await enginesFor(await service.open(table), newWork());
      if (options.json === true) printJsonLine(compatibility);
      else printLines(compatibilityLines(compatibility));
    });
}
