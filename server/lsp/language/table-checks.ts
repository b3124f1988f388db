// Runs the rules that open other files, in the table process, and keeps what they found.
import { CancellationTokenSource, type CancellationToken, ResponseError } from "vscode-languageserver/node";
import { getOrCreate } from "../../../format/base/collections";
import { LINTERS } from "../../../format/features/lint/linters";
import { fileName, relativeLocation } from "../../../format/storage/location";
import { notChecked } from "../../../format/common/lint/table-rule";
import {
  type ErrorData,
  type FileFinding,
  type TableFindings,
  lintRequest,
  withoutMarkup,
} from "../../protocol";
import type { LanguageContext } from "./context";
import { documentInfo } from "./document-info";

/** A commit writes several files, which should lead to one check. */
const MIN_PAUSE_MS = 300;

/** After a check, wait this many times its duration, so that a streaming writer cannot keep the table process busy. */
const PAUSE_FACTOR = 4;

/** A check that ends sooner than this shows no progress. */
const QUIET_MS = 1000;

interface Watched {
  result?: TableFindings;
  address?: string;
  /** The user ran Verify Table, so the findings stay when its documents close. */
  isVerified: boolean;
  /** What the rules that scan rows found, which holds until the table changes. */
  rowFindings: readonly FileFinding[];
  /** The sequence numbers of the checks that gave `result` and `rowFindings`, so that an older never replaces a newer. */
  resultTick: number;
  rowsTick: number;
  pauseMs: number;
  timer?: NodeJS.Timeout;
  running?: CancellationTokenSource;
  isOutdated?: boolean;
}

/** With no file, any table may have changed. */
export function touches(file: string | undefined, root: string): boolean {
  return file === undefined || relativeLocation(root, file) !== undefined;
}

export class TableChecks {
  readonly #tables = new Map<string, Watched>();
  /** For each running verification, the files changed since it began. Its table is not known until it replies. */
  readonly #verifying = new Set<Set<string | undefined>>();
  #tick = 0;

  /** `onFindings` gets the files whose findings may have changed. `onChange` gets the argument of each `changed` call. */
  constructor(
    private readonly context: LanguageContext,
    private readonly onFindings: (files: ReadonlySet<string>) => void,
    private readonly onChange: (file: string | undefined) => void,
  ) {}

  /** The findings that are shown in a file. */
  findingsIn(file: string): TableFindings[] {
    return [...this.#tables.values()].flatMap(({ result }) => {
      const findings = result?.findings.filter(({ path }) => path === file) ?? [];
      return result === undefined || findings.length === 0 ? [] : [{ ...result, findings }];
    });
  }

  files(): Set<string> {
    const all = [...this.#tables.values()].flatMap(({ result }) => result?.findings ?? []);
    return new Set(all.map(({ path }) => path));
  }

  /** Checks a table in the background. */
  watch(root: string): void {
    const table = this.#watched(root);
    // Someone who reads a log opens one commit after another, so later checks are delayed.
    this.#schedule(root, table, table.result === undefined ? 0 : table.pauseMs);
  }

  /** For when a table's last document closes. */
  release(root: string): void {
    const table = this.#tables.get(root);
    if (table === undefined || table.isVerified) return;
    clearTimeout(table.timer);
    table.running?.cancel();
    this.#show(table, undefined);
    this.#tables.delete(root);
  }

  /** Checks again the tables that hold a file which has changed. With no file, any of them may have. */
  changed(file?: string): void {
    this.onChange(file);
    for (const changes of this.#verifying) changes.add(file);
    for (const [root, table] of this.#tables) {
      if (!touches(file, root)) continue;
      table.rowFindings = [];
      this.#schedule(root, table, file === undefined ? 0 : table.pauseMs);
    }
  }

  /** Runs a check that the user asked for. */
  async verify(params: unknown, token: CancellationToken): Promise<TableFindings | ResponseError<unknown>> {
    const [changes, tick] = [new Set<string | undefined>(), ++this.#tick];
    this.#verifying.add(changes);
    const reply = await this.context
      .send(lintRequest.method, params, token)
      .finally(() => this.#verifying.delete(changes));
    if (reply instanceof ResponseError) return reply;
    const result = reply as TableFindings;
    const table = this.#watched(result.root);
    table.isVerified = true;
    table.address = result.address;
    if ([...changes].some((file) => touches(file, result.root))) {
      this.#schedule(result.root, table, 0);
    } else if (tick > table.rowsTick) {
      const { tableRules } = LINTERS[result.format];
      const scanning = new Set(tableRules.flatMap(({ code, depth }) => (depth === "rows" ? [code] : [])));
      const newer = tick < table.resultTick ? table.result : undefined;
      const others = newer?.findings.filter(({ rule }) => !scanning.has(rule));
      table.rowFindings = result.findings.filter(({ rule }) => scanning.has(rule));
      table.rowsTick = tick;
      table.resultTick = Math.max(tick, table.resultTick);
      this.#show(table, others ? { ...result, findings: [...others, ...table.rowFindings] } : result);
    }
    return result;
  }

  #watched(root: string): Watched {
    return getOrCreate(this.#tables, root, () => ({
      isVerified: false,
      rowFindings: [],
      resultTick: 0,
      rowsTick: 0,
      pauseMs: MIN_PAUSE_MS,
    }));
  }

  #show(table: Watched, result: TableFindings | undefined): void {
    const findings = [...(table.result?.findings ?? []), ...(result?.findings ?? [])];
    table.result = result;
    this.onFindings(new Set(findings.map(({ path }) => path)));
  }

  #schedule(root: string, table: Watched, delayMs: number): void {
    table.isOutdated = true;
    if (table.running !== undefined || (table.timer !== undefined && delayMs > 0)) return;
    clearTimeout(table.timer);
    table.timer = setTimeout(() => void this.#check(root, table), delayMs);
  }

  async #check(root: string, table: Watched): Promise<void> {
    const { send } = this.context;
    const running = new CancellationTokenSource();
    Object.assign(table, { running, timer: undefined, isOutdated: false });
    const [started, tick] = [performance.now(), ++this.#tick];
    const checking = send(lintRequest.method, { table: table.address ?? root, deep: false }, running.token);
    const slow = setTimeout(() => void this.#showProgress(root, checking).catch(() => undefined), QUIET_MS);
    const reply = await checking;
    clearTimeout(slow);
    table.running = undefined;
    if (running.token.isCancellationRequested) return;

    table.pauseMs = Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (performance.now() - started));
    if (tick > table.resultTick) {
      table.resultTick = tick;
      const result =
        reply instanceof ResponseError ? this.#failure(root, table, reply) : (reply as TableFindings);
      this.#show(table, result && { ...result, findings: [...result.findings, ...table.rowFindings] });
    }
    if (table.isOutdated === true) this.#schedule(root, table, table.pauseMs);
  }

  /**
   * Reports a failed check on the table's open files, or else where its findings were, so that it does not look
   * clean.
   */
  #failure(root: string, { result }: Watched, error: ResponseError<unknown>): TableFindings | undefined {
    const { connection, documents } = this.context;
    connection.console.warn(`Could not check ${root}: ${error.message}`);
    const open = documents
      .all()
      .flatMap((document) => documentInfo(document) ?? [])
      .filter((info) => info.root === root);
    const format = open[0]?.format ?? result?.format;
    const paths =
      open.length > 0 ? open.flatMap(({ file }) => file ?? []) : [result?.findings[0]?.path ?? root];
    const remedy = (error.data as ErrorData | undefined)?.remedy ?? "Run Verify Table to try again.";
    const findings = [...new Set(paths)].map((path) => ({
      rule: notChecked.code,
      severity: notChecked.severity,
      path,
      ...{ line: 1, column: 1, endLine: 1, endColumn: 2 },
      message: `The table's files were not checked. ${error.message} ${remedy}`,
    }));
    return format && { root, format, findings };
  }

  async #showProgress(root: string, checking: Promise<unknown>): Promise<void> {
    const progress = await this.context.connection.window.createWorkDoneProgress();
    progress.begin("Lakescope", undefined, withoutMarkup(`Checking the files of ${fileName(root)}`));
    await checking;
    progress.done();
  }
}
