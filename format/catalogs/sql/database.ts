export const TABLES = "iceberg_tables";
export const NAMESPACES = "iceberg_namespace_properties";

/** As in SQLAlchemy, a driver may be named, three slashes start a relative path, and four an absolute one. */
export function sqliteFile(uri = ""): string | undefined {
  return /^sqlite(?:\+\w+)?:\/\/\/(.+)$/s.exec(uri)?.[1];
}

export type Row = Readonly<Record<string, string | null | undefined>>;

/** What the SQL catalog needs of a database. Statements have `?` for their values. */
export interface Database extends AsyncDisposable {
  /** The folder of its file, if it has one. */
  readonly folder?: string;
  /** Empty when there is no such table. */
  columnsOf(table: string): Promise<string[]>;
  /** No rows when `table`, which the query reads, does not exist. It creates nothing. */
  select(table: string, query: string, values: readonly string[]): Promise<Row[]>;
  /** Runs one statement once, and counts the rows that it changed. The code `uncertain` means that it may have run. */
  change(statement: string, values?: readonly string[]): Promise<number>;
}

/** Views share the table. The first layout has no `iceberg_type`, and rows written before a migration have a null one. */
export function isTableRow(row: Row): row is Row & { readonly metadata_location: string } {
  return (row.iceberg_type ?? "TABLE") === "TABLE" && typeof row.metadata_location === "string";
}
