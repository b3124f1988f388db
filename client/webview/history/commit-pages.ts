import type { GraphPage, GraphRow, PageRequest, RevisionParams } from "../../../server/protocol";
import { failureOf, type Failure } from "../../base/failure";

export const PAGE_COMMITS = 100;
const KEPT_PAGES = 20;

type Page = GraphPage & { readonly revision: string };

/** The commit graph, of which only the pages near the view are held. All of them are of one revision. */
export class CommitPages {
  /** The page that came last. It tells the number of commits and of lanes. */
  latest: Page | undefined;
  failure: Failure | undefined;

  private readonly pages = new Map<number, Page>();
  private wanted: readonly number[] = [0];
  private isReading = false;
  private isStale = false;

  constructor(
    private readonly load: (page: PageRequest & RevisionParams) => Promise<Page>,
    private readonly onChange: () => void,
  ) {}

  page(number: number): Page | undefined {
    return this.pages.get(number);
  }

  at(row: number): GraphRow | undefined {
    return this.pages.get(pageOf(row))?.rows[row % PAGE_COMMITS];
  }

  /** Undefined unless the commit's page is held. */
  rowOf(id: string): number | undefined {
    for (const [number, { rows }] of this.pages) {
      const index = rows.findIndex((commit) => commit.id === id);
      if (index >= 0) return number * PAGE_COMMITS + index;
    }
    return undefined;
  }

  want(first: number, last: number): void {
    this.wanted = pagesOf(first, last);
    void this.readWanted();
  }

  /** What is held stays in view until its replacement has come. */
  refresh(): void {
    this.isStale = true;
    this.failure = undefined;
    void this.readWanted();
  }

  /** Reads one page at a time, since dragging the scroll bar passes hundreds. */
  private async readWanted(): Promise<void> {
    const number = this.wanted.find((candidate) => this.isStale || !this.pages.has(candidate));
    if (number === undefined || this.isReading || this.failure !== undefined) return;
    let revision = this.isStale ? undefined : this.latest?.revision;
    const numbers = this.isStale && this.latest !== undefined ? this.wanted : [number];
    [this.isReading, this.isStale] = [true, false];
    try {
      // The pages in view are replaced together, so that no part of it goes blank.
      const read = new Map<number, Page>();
      for (const each of numbers) {
        const page = await this.load({ offset: each * PAGE_COMMITS, limit: PAGE_COMMITS, revision });
        read.set(each, page);
        ({ revision } = page);
      }
      for (const [each, page] of read) {
        if (page.revision !== this.latest?.revision) this.pages.clear();
        this.pages.set(each, (this.latest = page));
      }
      const others = [...this.pages.keys()].filter((held) => !this.wanted.includes(held));
      for (const old of others.slice(0, -KEPT_PAGES)) this.pages.delete(old);
    } catch (error) {
      this.failure = failureOf(error);
    }
    this.isReading = false;
    this.onChange();
    await this.readWanted();
  }
}

function pageOf(row: number): number {
  return Math.floor(row / PAGE_COMMITS);
}

export function pagesOf(first: number, last: number): number[] {
  return Array.from({ length: pageOf(last) - pageOf(first) + 1 }, (_, step) => pageOf(first) + step);
}
