export const TABLES = "iceberg_tables";
export const NAMESPACES = "iceberg_namespace_properties";

export type Row = Readonly<Record<string, string | null | undefined>>;

/** The little that the SQL catalog needs of a database. Statements have `?` for their values. */
export interface Database extends AsyncDisposable {
  /** The folder of its file, if it has one. */
  readonly home?: string;
  /** Empty when there is no such table. */
  columnsOf(table: string): Promise<string[]>;
  /** No rows when `table`, which the query reads, does not exist. It creates nothing. */
  select(table: string, query: string, values: readonly string[]): Promise<Row[]>;
  /** Runs one statement once, and counts the rows that it changed. The code `uncertain` means that it may have run. */
  change(statement: string, values?: readonly string[]): Promise<number>;
}

/** Views share the table. The first layout has no column for the type, and rows from that time have none. */
export function isTableRow(row: Row): row is Row & { readonly metadata_location: string } {
  return (row.iceberg_type ?? "TABLE") === "TABLE" && typeof row.metadata_location === "string";
}
