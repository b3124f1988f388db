const MARGIN_MS = 5 * 60_000;

export interface Lease<Value> {
  readonly value: Value;
  /** Infinity when it does not expire. */
  readonly expiresMs: number;
}

/** A secret that is fetched again shortly before it expires. Concurrent callers share one fetch. */
export class Renewing<Value> {
  #held?: { readonly value: Value; readonly renewMs: number };
  #pending?: Promise<Value>;

  constructor(private readonly obtain: () => Promise<Lease<Value>>) {}

  set({ value, expiresMs }: Lease<Value>): Value {
    this.#held = { value, renewMs: expiresMs - Math.min(MARGIN_MS, Math.max(0, expiresMs - Date.now()) / 2) };
    return value;
  }

  get(): Promise<Value> {
    if (this.#held !== undefined && Date.now() < this.#held.renewMs) return Promise.resolve(this.#held.value);
    return (this.#pending ??= this.obtain()
      .then((lease) => this.set(lease))
      .finally(() => (this.#pending = undefined)));
  }

  forget(): void {
    this.#held = undefined;
  }
}
