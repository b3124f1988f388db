// Runs the rules that open other files, in the table process, and keeps what they found.
import { CancellationTokenSource, type CancellationToken, ResponseError } from "vscode-languageserver/node";
import { LINTERS } from "../../format/linters";
import { fileName, relativeLocation } from "../../format/storage/location";
import { type FileFinding, type TableFindings, lintRequest } from "../protocol";
import type { LanguageContext } from "./context";

/** A commit writes several files, which should lead to one check. */
const SETTLE_MS = 300;

/** A table that a stream commits to all day must not keep the table process busy: it rests this many times as long. */
const REST_FACTOR = 4;

/** A check that ends sooner than this shows no progress. */
const QUIET_MS = 1000;

interface Watched {
  result?: TableFindings;
  /** Its findings were asked for, so they stay when its documents close. */
  isVerified: boolean;
  /** What the rules that scan rows found, which holds until the table changes. */
  rowFindings: readonly FileFinding[];
  /** Counts changes, so that a scan which began before one is not believed after it. */
  changes: number;
  restMs: number;
  timer?: NodeJS.Timeout;
  running?: CancellationTokenSource;
  isOutdated?: boolean;
}

export class TableChecks {
  readonly #tables = new Map<string, Watched>();

  /** `onFindings` is told the files whose findings may have changed. */
  constructor(
    private readonly context: LanguageContext,
    private readonly onFindings: (files: ReadonlySet<string>) => void,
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
    // Reading through a log opens one commit after another.
    this.#schedule(root, table, table.result === undefined ? 0 : table.restMs);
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
    for (const [root, table] of this.#tables) {
      if (file !== undefined && relativeLocation(root, file) === undefined) continue;
      table.changes++;
      table.rowFindings = [];
      this.#schedule(root, table, file === undefined ? 0 : table.restMs);
    }
  }

  /** A check that was asked for. */
  async verify(params: unknown, token: CancellationToken): Promise<TableFindings | ResponseError<unknown>> {
    const before = new Map([...this.#tables].map(([root, { changes }]) => [root, changes]));
    const reply = await this.context.send(lintRequest.method, params, token);
    if (reply instanceof ResponseError) return reply;
    const result = reply as TableFindings;
    const table = this.#watched(result.root);
    table.isVerified = true;
    if (table.changes === (before.get(result.root) ?? 0)) {
      const { tableRules } = LINTERS[result.format];
      const scanning = new Set(tableRules.flatMap(({ code, depth }) => (depth === "rows" ? [code] : [])));
      table.rowFindings = result.findings.filter(({ rule }) => scanning.has(rule));
    }
    this.#show(table, result);
    return result;
  }

  #watched(root: string): Watched {
    const table = this.#tables.get(root) ?? {
      isVerified: false,
      rowFindings: [],
      changes: 0,
      restMs: SETTLE_MS,
    };
    this.#tables.set(root, table);
    return table;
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
    const { connection, send } = this.context;
    const running = new CancellationTokenSource();
    Object.assign(table, { running, timer: undefined, isOutdated: false });
    const started = performance.now();
    const checking = send(lintRequest.method, { table: root, deep: false }, running.token);
    const slow = setTimeout(() => void this.#showProgress(root, checking).catch(() => undefined), QUIET_MS);
    const reply = await checking;
    clearTimeout(slow);
    table.running = undefined;
    if (running.token.isCancellationRequested) return;

    table.restMs = Math.max(SETTLE_MS, REST_FACTOR * (performance.now() - started));
    if (reply instanceof ResponseError) {
      connection.console.warn(`Could not check ${root}: ${reply.message}`);
      this.#show(table, undefined);
    } else {
      const result = reply as TableFindings;
      this.#show(table, { ...result, findings: [...result.findings, ...table.rowFindings] });
    }
    if (table.isOutdated === true) this.#schedule(root, table, table.restMs);
  }

  async #showProgress(root: string, checking: Promise<unknown>): Promise<void> {
    const progress = await this.context.connection.window.createWorkDoneProgress();
    progress.begin("Lakescope", undefined, `Checking the files of ${fileName(root)}`);
    await checking;
    progress.done();
  }
}
