export interface Vitals {
  readonly targetFileBytes: number;
}
