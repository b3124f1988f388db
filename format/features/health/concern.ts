// One finding of Health.

export interface Concern extends Advice {
  readonly rule: string;
  readonly severity: "warning" | "info";
  readonly partitions?: readonly (Advice & { readonly partition: string })[];
}

export interface Advice {
  readonly title: string;
  readonly message: string;
  readonly fix: string;
}
