// The commands and their options. Each imports its heavy modules only when it runs, so that the others start fast.
import { homedir } from "node:os";
import { text as readAll } from "node:stream/consumers";
import { Command, CommanderError, Option } from "commander";
import { asTableError } from "../../format/base/errors";
import type { Work } from "../../format/model/work";
import { withBurstReads } from "../../format/storage/local/bursts";
import { localStorage } from "../../format/storage/local/local";
import { absoluteLocation } from "../../format/storage/location";
import { version } from "../../package.json";
import { Connections } from "../connections/connections";
import { withRepairAction } from "../service/remedies";
import { TableService } from "../service/service";
import {
  type JsonOption,
  TABLE_FORMS,
  VERSION_FORMS,
  dialectOption,
  inDialect,
  tableCommand,
  wholeNumber,
} from "./arguments";
import type { BlameOptions } from "./blame";
import type { DiffOptions } from "./diff";
import { addEnginesCommand } from "./engines";
import { addExplainCommand } from "./explain";
import { type InspectOptions, runInspect } from "./inspect";
import type { LintOptions } from "./lint";
import type { MaintainOptions } from "./maintain";
import { releaseTerminalOnExit, watchOutput } from "./output";
import { addProfileCommand } from "./profile";
import { type SqlOptions, runExport, runSql } from "./sql";
import {
  EXIT,
  clearProgress,
  recordChange,
  printJsonLine,
  printLines,
  printError,
  printErrorsAsJson,
  printJsonError,
  reportLostOutput,
  showProgress,
} from "./terminal";

const storage = withBurstReads(localStorage);
const connections = new Connections({
  storage,
  isTrusted: true,
  folders: [absoluteLocation(".")],
  home: homedir(),
  variables: process.env,
});
const service = new TableService(storage, connections);

const interruption = new AbortController();

/** The first Ctrl+C cancels the work and removes its files, unless it is already committing. The second ends the process. */
function interruptibleWork(): Work {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());
  // A terminal that closes may send this twice, by the kernel and by the shell.
  process.on("SIGHUP", () => interruption.abort());
  process.once("SIGHUP", releaseTerminalOnExit);
  return { signal: interruption.signal, report: showProgress };
}

const USAGE_REMEDY = "Add --help to see how it is used.";

const program = new Command("lakescope")
  .description("Query, lint, evolve and compact Apache Iceberg and Delta Lake tables, with no cluster.")
  .version(version)
  .configureOutput({ outputError: (message, write) => write(message.replace(/^error:/, "lakescope:")) })
  .showHelpAfterError(USAGE_REMEDY)
  .exitOverride();

const YES = "remove files without asking first";
const QUARANTINE = "move orphans and vacuumed files to a hidden folder, from which they can be restored";
const KEY =
  "the columns that identify a row, as a,b, or '' to pair no rows; by default, the identifier fields, row ids or a unique column";

program
  .command("sql")
  .description("run statements on a table, which they call t")
  .argument("<table>", `${TABLE_FORMS}; or one metadata file, or a connection`)
  .argument("<statements>", "separated by semicolons, or - to read them from standard input")
  .option("--dry-run", "show what each change would do, and change nothing")
  .option("--yes", YES)
  .option("--quarantine", QUARANTINE)
  .addOption(
    new Option("--engine <name>", "where to run them; Spark's queries are in Spark SQL")
      .choices(["local", "spark"])
      .conflicts("output"),
  )
  .option(
    "--filter <conditions...>",
    "estimate what these would read, in a preview of a new layout or a compaction",
  )
  .addOption(dialectOption())
  .option("--json", "print a line of JSON for each statement")
  .addOption(
    new Option(
      "--output <file>",
      "write the query's rows to a .csv, .json, .jsonl or .parquet file",
    ).conflicts("dryRun"),
  )
  .action(async (table: string, statements: string, options: SqlOptions) => {
    const script = statements === "-" ? await readAll(process.stdin) : statements;
    const run = options.output === undefined ? runSql : runExport;
    process.exitCode = await run(
      service,
      table,
      script,
      options,
      await inDialect(service, options, interruptibleWork()),
    );
  });

tableCommand(
  program,
  "diff",
  "show what changed between two versions or in one commit, or how two tables differ",
)
  .argument("<from>", `${VERSION_FORMS}; or another table, to compare this one with`)
  .argument("[to]", "without it, the commit <from> is compared with the one before")
  .option("--key <columns>", KEY)
  .option("--where <condition>", "show only the rows that meet it")
  .option("--limit <rows>", "the most rows to print; by default 50, or 100000 as JSON", wholeNumber)
  .addOption(dialectOption())
  .option("--at <version>", "with two tables, the version of the first")
  .option("--other-at <version>", "with two tables, the version of the second")
  .option("--output <file>", "write every changed row to a .csv, .json, .jsonl or .parquet file")
  .option("--json", "print the diff as JSON")
  .action(async (table: string, from: string, to: string | undefined, options: DiffOptions) => {
    const { runDiff } = await import("./diff");
    await runDiff(
      service,
      table,
      [from, to],
      options,
      await inDialect(service, options, interruptibleWork()),
    );
  });

tableCommand(
  program,
  "blame",
  "find the commits that inserted, changed or deleted the rows that meet a condition",
)
  .argument("<condition>", "as after WHERE")
  .option("--key <columns>", KEY)
  .option("--at <version>", `the version to search back from: ${VERSION_FORMS}`)
  .option("--limit <commits>", "stop after finding this many", wholeNumber, 100)
  .addOption(dialectOption())
  .option("--json", "print the commits as JSON")
  .action(async (table: string, condition: string, options: BlameOptions) => {
    const { runBlame } = await import("./blame");
    await runBlame(
      service,
      table,
      condition,
      options,
      await inDialect(service, options, interruptibleWork()),
    );
  });

addExplainCommand(program, service, interruptibleWork);
addProfileCommand(program, service, interruptibleWork);
addEnginesCommand(program, service, interruptibleWork);

tableCommand(program, "health", "show the maintenance that a table is due, and where its bytes go")
  .option("--json", "print the findings and the storage as JSON")
  .action(async (table: string, options: JsonOption) => {
    const { runHealth } = await import("./health");
    process.exitCode = await runHealth(service, table, options, interruptibleWork());
  });

tableCommand(program, "maintain", "compact a table and clean it up, in the order that is safe")
  .option("--tag <name>", "first tag the current snapshot of an Iceberg table, which then keeps its files")
  .option("--dry-run", "show what each step would do, and change nothing")
  .option("--yes", YES)
  .option("--quarantine", QUARANTINE)
  .option("--json", "print a line of JSON for each step, then one for the report")
  .action(async (table: string, options: MaintainOptions) => {
    const { runMaintain } = await import("./maintain");
    process.exitCode = await runMaintain(service, table, options, interruptibleWork());
  });

program
  .command("lint")
  .description("check metadata files, and the current version of each table under a folder")
  .argument("<paths...>", "files, folders, s3:// URLs, or names in a connection")
  .option("--deep", "also scan the rows")
  .option("--json", "print the findings as JSON")
  .addOption(new Option("--sarif", "print the findings as SARIF, for code scanning").conflicts("json"))
  .option("--config <file>", "take severities from this file, not from the nearest lakescope.json")
  .action(async (paths: string[], options: LintOptions) => {
    const { runLint } = await import("./lint");
    process.exitCode = await runLint(service, paths, options, interruptibleWork());
  });

program
  .command("list")
  .description("list the tables under a folder, the connections, or the contents of one")
  .argument("[name]", "a folder, a connection, or connection.namespace")
  .option("--json", "print the list as JSON")
  .action(async (name: string | undefined, options: JsonOption) => {
    const { runList } = await import("./list");
    await runList(connections, name, options, interruptibleWork());
  });

program
  .command("inspect")
  .description("show the rows, schema, statistics and metadata of one Parquet, Avro or Puffin file")
  .argument("<file>", "its format is detected from its content, not its name")
  .option("--limit <rows>", "how many of its rows to print", wholeNumber, 20)
  .option("--json", "print the sections as JSON")
  .action(async (file: string, options: InspectOptions) => {
    process.exitCode = await runInspect(service, file, options, interruptibleWork());
  });

program
  .command("demo")
  .description("write a small warehouse to try things on")
  .argument("<folder>", "a folder that is empty or does not exist yet")
  .option("--json", "print the tables as JSON")
  .action(async (folder: string, options: JsonOption) => {
    const { writeDemo } = await import("../service/demo");
    const tables = await writeDemo(service, folder, interruptibleWork());
    recordChange();
    if (options.json === true) printJsonLine({ tables });
    else
      printLines([
        `Wrote these tables, and a broken metadata file in ${folder}/broken:`,
        ...tables.map(({ location }) => `  ${location}`),
      ]);
  });

program
  .command("lsp")
  .description("run the language server, for any editor")
  .option("--stdio", "talk over standard input and output, which is the only way")
  .action(async () => {
    const [{ createConnection }, { startServer }] = await Promise.all([
      import("vscode-languageserver/node"),
      import("../lsp/server"),
    ]);
    startServer(createConnection(process.stdin, process.stdout));
  });

watchOutput((message) => {
  // Stop the script: a later statement might delete the rows that could not be printed.
  interruption.abort();
  process.prependOnceListener("exit", (status) => reportLostOutput(message, status));
});

// A script that starts with a `--` comment would be taken for an option, so it gets a leading space. No option's
// name contains a space, which tells the two apart.
const words = process.argv.map((word) => (/^--(?![a-z][a-z-]*=).*\s/s.test(word) ? ` ${word}` : word));

// The words are looked at directly, because parsing them may itself fail.
if (words.includes("--json")) printErrorsAsJson();

program
  .parseAsync(words)
  .catch(async (error: unknown) => {
    if (!(error instanceof CommanderError)) printError(asTableError(await withRepairAction(error)));
    else if (error.exitCode !== 0)
      printJsonError({
        code: "invalid",
        message: error.message.replace(/^error: /, ""),
        remedy: USAGE_REMEDY,
      });
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.done : EXIT.failed;
  })
  .finally(clearProgress)
  .finally(() => connections[Symbol.asyncDispose]());
