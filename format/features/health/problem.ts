/** What a health check yields. `healthOf` adds the operations, and makes it a `HealthFinding`. */
export interface HealthProblem extends Advice {
  readonly rule: string;
  readonly severity: "warning" | "info";
  readonly partitions?: readonly (Advice & { readonly partition: string })[];
}

export interface Advice {
  /** A few words with the main figure, for a list. */
  readonly title: string;
  readonly message: string;
  /** The statement that fixes it, on the table `t`. */
  readonly fix: string;
}
