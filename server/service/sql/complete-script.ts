// Completion of a script's settings and temporary views.
import { type Field, optionalField } from "../../../format/model/schema";
import type { Scope } from "../../../format/model/work";
import { HONOURED_SETTINGS } from "../../../format/sql/statements/settings";
import type { ScriptState } from "../../../format/sql/statements/state";
import { type Token, inBackticks, isToken, joinTokens } from "../../../format/sql/tokens";
import type { SqlSuggestion } from "../../protocol";
import { named } from "./suggestions";

/** `before` starts with SET or RESET, and `qualifier` is the finished parts of the key that is being typed. */
export function inSetting(before: readonly Token[], qualifier: readonly string[]): SqlSuggestion[] {
  const prefix = qualifier.map((part) => `${part}.`).join("");
  const keys = [...HONOURED_SETTINGS.keys(), ...(isToken(before[0], "SET") ? ["TIME ZONE"] : [])];
  const values = isToken(before.at(-1), "=") ? HONOURED_SETTINGS.get(joinTokens(before.slice(1, -1))) : [];
  const labels =
    before.length > 1
      ? (values ?? [])
      : keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  return labels.map((text) => ({ kind: "argument", label: text.replaceAll("'", ""), text }));
}

export function viewsIn({ views }: ScriptState): SqlSuggestion[] {
  return [...(views?.values() ?? [])].map(({ name }) => named("table", name, "temporary view"));
}

/** Only the engine knows the columns of a query. A view of a file has none here, since that would mean reading the file. */
export async function viewFields(scope: Scope, name: string, signal: AbortSignal): Promise<Field[]> {
  const { openSession, prepareQuery, tableType } = await import("../../../format/engine");
  await using session = await openSession(signal, scope);
  const query = `SELECT * FROM ${inBackticks(name)}`;
  if (!(await (await import("./check-query")).hasKnownColumns(session, query))) return [];
  const { sql } = await prepareQuery(session, undefined, query);
  const { names, types } = await session.stream(`SELECT * FROM (${sql}) LIMIT 0`);
  return types.map((type, index) => optionalField(names[index] ?? "", tableType(type)));
}
