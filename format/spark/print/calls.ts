// Calls of Iceberg's Spark procedures.
import { sparkPath, sparkText } from "./text";
import { type Translator, tableSql } from "./translator";

/** Each value is SQL. Those that are undefined are left out. */
export function callSql(
  { target }: Translator,
  name: string,
  given: Record<string, string | undefined>,
): string {
  const named = Object.entries<string | undefined>({ table: sparkText(tableSql(target)), ...given });
  const list = named.flatMap(([key, value]) => (value === undefined ? [] : `${key} => ${value}`));
  const procedure = sparkPath([...(target.cluster?.name.slice(0, 1) ?? []), "system", name]);
  return `CALL ${procedure}(${list.join(", ")})`;
}

export function mapSql(pairs: readonly (readonly [string, string])[] = []): string | undefined {
  return pairs.length === 0 ? undefined : `map(${pairs.flat().map(sparkText).join(", ")})`;
}
