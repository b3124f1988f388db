import type { PageRequest, RowsPage } from "../../../server/protocol";
import { failureOf, type Failure } from "../../base/failure";
import { restAfter } from "../shared/use-request";
import { PagedRows } from "./paged-rows";

interface RowsSource<Count> {
  /** `revision` is that of the first page, for every later one. */
  readonly load: (page: PageRequest & { revision?: string }, signal: AbortSignal) => Promise<RowsPage>;
  readonly count: (revision: string) => Promise<Count>;
  readonly onChange: () => void;
}

/**
 * The answer to one query on a table that may keep changing. A read is never restarted, or a busy table would get no
 * answer. The next one follows it, and replaces the rows and their count at once, when it has the pages in view.
 */
export class FollowedRows<Count extends { readonly rows: number }> {
  /** Absent until the first page has come, or failed. */
  pages: PagedRows | undefined;
  count: Count | undefined;
  /** When the table was first known to differ from `pages`. */
  behindSince: number | undefined;

  private countFailure: Failure | undefined;
  private readonly lifetime = new AbortController();
  private isStale = false;
  private isReading = false;

  constructor(private readonly source: RowsSource<Count>) {}

  get failure(): Failure | undefined {
    return this.pages?.failure ?? this.countFailure;
  }

  async refresh(): Promise<void> {
    this.isStale = true;
    if (this.pages !== undefined) this.behindSince ??= Date.now();
    if (this.isReading) return;
    this.isReading = true;
    while (this.takeTurn()) {
      const started = Date.now();
      await this.read();
      await new Promise((resolve) => setTimeout(resolve, restAfter(started)));
    }
    this.isReading = false;
  }

  dispose(): void {
    this.lifetime.abort();
  }

  private takeTurn(): boolean {
    const { isStale } = this;
    this.isStale = false;
    return isStale && !this.lifetime.signal.aborted;
  }

  private async read(): Promise<void> {
    const { load, onChange } = this.source;
    const pages: PagedRows = new PagedRows({
      load: (page) => load({ ...page, revision: pages.first?.revision }, this.lifetime.signal),
      onChange,
      onNewRevision: () => void this.refresh(),
    });
    const old = this.failure === undefined ? this.pages : undefined;
    await pages.readAhead(old);
    // With nothing to replace, the rows do not wait for their count.
    if (old === undefined) this.show(pages);
    if (pages.first === undefined) {
      this.show(pages);
      return;
    }
    try {
      const count = await this.source.count(pages.first.revision);
      pages.setTotal(count.rows);
      // The view may have moved while the rows were counted.
      if (old !== undefined) await pages.readAhead(old);
      this.show(pages, count);
    } catch (error) {
      this.show(pages, undefined, failureOf(error));
    }
  }

  private show(pages: PagedRows, count?: Count, countFailure?: Failure): void {
    [this.pages, this.count, this.countFailure] = [pages, count, countFailure];
    this.behindSince = this.isStale ? Date.now() : undefined;
    this.source.onChange();
  }
}
