import type { CommitResult } from "../../common/commit/publish";
import type { Requirement } from "./requirements";
import type { Update } from "./updates";
import type { TableSource } from "../metadata/source";

export interface Commit {
  readonly requirements: readonly Requirement[];
  readonly updates: readonly Update[];
}

/** Loads and commits one table's metadata, in a folder or a catalog, like Java's interface of the same name. */
export interface TableOperations {
  /** Returns `previous` itself when it is still current. */
  load(previous?: TableSource): Promise<TableSource>;
  /**
   * Applies a commit that was built on `base`, atomically, and never retries by itself. It throws only when
   * the commit definitely did not land.
   */
  commit(base: TableSource, commit: Commit): Promise<CommitResult>;
}
