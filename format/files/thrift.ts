import { asBuffer } from "../value";

/** A decoded Thrift struct. As in Thrift's own readers, a field of the wrong type counts as absent. */
export class Struct {
  constructor(private readonly fields: object) {}

  private get(id: number): unknown {
    return (this.fields as Record<string, unknown>)[`field_${id}`];
  }

  has(id: number): boolean {
    return this.get(id) !== undefined;
  }

  /** The id of the one field that a union has set. */
  get choice(): number {
    return Number(Object.keys(this.fields)[0]?.slice("field_".length));
  }

  boolean(id: number): boolean | undefined {
    const value = this.get(id);
    return typeof value === "boolean" ? value : undefined;
  }

  long(id: number): bigint | undefined {
    const value = this.get(id);
    return typeof value === "bigint" ? BigInt.asIntN(64, value) : undefined;
  }

  number(id: number): number | undefined {
    const value = this.get(id);
    return typeof value === "bigint" || Number.isInteger(value) ? Number(value) : undefined;
  }

  bytes(id: number): Buffer | undefined {
    const value = this.get(id);
    return value instanceof Uint8Array ? asBuffer(value) : undefined;
  }

  list(id: number): readonly unknown[] {
    const value = this.get(id);
    return Array.isArray(value) ? value : [];
  }

  struct(id: number): Struct | undefined {
    return structOf(this.get(id));
  }

  structs(id: number): Struct[] {
    return this.list(id).flatMap((item) => structOf(item) ?? []);
  }
}

function structOf(value: unknown): Struct | undefined {
  return value instanceof Object && value.constructor === Object ? new Struct(value) : undefined;
}
