import type { PageRequest, ResultColumn, RowsPage } from "../../../server/protocol";
import { failureOf, refused, type Failure } from "../../base/failure";
import type { Row, Rows } from "./rows";

export const PAGE_ROWS = 200;
export const KEPT_PAGES = 40;

interface PageSource {
  readonly load: (page: PageRequest, signal: AbortSignal) => Promise<RowsPage>;
  readonly onChange: () => void;
  /** The table changed between two pages, which then do not line up. */
  readonly onNewRevision: () => void;
}

/** The answer to one query, of any length, of which only the pages near the view are held. */
export class PagedRows implements Rows {
  /** The first page to arrive. It tells the columns and the version. */
  first: RowsPage | undefined;
  failure: Failure | undefined;

  /** The least recently viewed page comes first. */
  private readonly pages = new Map<number, readonly Row[]>();
  private readonly lifetime = new AbortController();
  private wanted: readonly number[] = [];
  private isReading = false;
  private total: number | undefined;
  private furthest = 0;

  constructor(private readonly source: PageSource) {}

  get columns(): readonly ResultColumn[] {
    return this.first?.columns ?? [];
  }

  get length(): number {
    // One more row than has been seen lets the view ask for the next page.
    return this.total ?? this.furthest + 1;
  }

  setTotal(total: number): void {
    this.total = total;
  }

  at(index: number): Row | undefined {
    return this.pages.get(pageOf(index))?.[index % PAGE_ROWS];
  }

  want(first: number, last: number): void {
    const start = pageOf(first);
    this.wanted = Array.from({ length: pageOf(last) - start + 1 }, (_, step) => start + step);
    for (const page of this.wanted) {
      const rows = this.pages.get(page);
      if (rows !== undefined) this.keep(page, rows);
    }
    void this.readWanted();
  }

  /** Reads the pages that are in view in the rows that these will replace, or else the first page. */
  readAhead(replaced?: PagedRows): Promise<void> {
    this.wanted = replaced?.wanted ?? [0];
    return this.readWanted();
  }

  async read(first: number, last: number): Promise<readonly Row[]> {
    const held = Array.from({ length: last - first + 1 }, (_, step) => this.at(first + step));
    if (held.every((row) => row !== undefined)) return held;
    const page = await this.source.load({ offset: first, limit: held.length }, this.lifetime.signal);
    if (page.revision === this.first?.revision) return page.rows;
    throw refused("stale", { message: "The table has changed.", remedy: "Select the rows again." });
  }

  dispose(): void {
    this.lifetime.abort();
  }

  /** Reads one page at a time: dragging the scroll bar passes thousands, and each may sort the whole table. */
  private async readWanted(): Promise<void> {
    const { signal } = this.lifetime;
    const page = this.wanted.find((candidate) => !this.pages.has(candidate));
    if (page === undefined || this.isReading || this.failure !== undefined || signal.aborted) return;
    this.isReading = true;
    try {
      this.accept(page, await this.source.load({ offset: page * PAGE_ROWS, limit: PAGE_ROWS }, signal));
    } catch (error) {
      this.failure = failureOf(error);
    }
    this.isReading = false;
    this.source.onChange();
    await this.readWanted();
  }

  private accept(page: number, reply: RowsPage): void {
    this.first ??= reply;
    if (reply.revision !== this.first.revision) {
      this.dispose();
      this.source.onNewRevision();
      return;
    }
    this.keep(page, reply.rows);
    const end = page * PAGE_ROWS + reply.rows.length;
    this.furthest = Math.max(this.furthest, end);
    if (reply.rows.length < PAGE_ROWS) this.total ??= end;
  }

  private keep(page: number, rows: readonly Row[]): void {
    this.pages.delete(page);
    this.pages.set(page, rows);
    for (const old of [...this.pages.keys()].slice(0, -KEPT_PAGES)) this.pages.delete(old);
  }
}

function pageOf(row: number): number {
  return Math.floor(row / PAGE_ROWS);
}
