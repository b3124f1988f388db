// Time travel, change feeds and file options, which both dialects write alike. Each becomes a plain table name.
import { invalid } from "../base/errors";
import type { VersionSelector } from "../model/operation";
import { readChangelogOptions } from "./changelog-options";
import { fileAt } from "./file-options";
import type { TableView } from "./table-names";
import { nameInText } from "./table-paths";
import { type Token, closingIndex, inBackticks, pathAt, phraseLength, splitTokens } from "./tokens";

/** What each made-up schema stands for. */
export type Versions = Map<string, TableView>;

/** A view of a table, written in `length` tokens. */
interface Reference {
  readonly view: TableView;
  readonly length: number;
}

function timeTravel(tokens: readonly Token[], at: number): Reference | undefined {
  const table = pathAt(tokens, at);
  if (table.length === 0) return undefined;
  const end = at + table.length * 2 - 1;
  const start = end + phraseLength(tokens, end, "FOR");
  const isVersion = phraseLength(tokens, start, "VERSION AS OF", "SYSTEM_VERSION AS OF") > 0;
  if (!isVersion && phraseLength(tokens, start, "TIMESTAMP AS OF", "SYSTEM_TIME AS OF") === 0)
    return undefined;

  const prefixes = isVersion ? ["-"] : ["TIMESTAMP", "TIMESTAMPTZ", "DATE"];
  const prefix = phraseLength(tokens, start + 3, ...prefixes);
  const { kind, value = "" } = tokens[start + 3 + prefix] ?? {};
  let selector: VersionSelector;
  if (isVersion && kind === "number" && /^\d+$/.test(value))
    selector = { kind: "version", id: prefix > 0 ? `-${value}` : value };
  else if (isVersion && (kind === "string" || kind === "name")) selector = { kind: "ref", name: value };
  else if (!isVersion && kind === "string") selector = { kind: "timestamp", timestamp: value };
  // As in Spark, a number is seconds since 1970.
  else if (!isVersion && kind === "number" && Number(value) < 1e11)
    selector = { kind: "timestamp", timestamp: new Date(Number(value) * 1000).toISOString() };
  else
    throw invalid(
      "AS OF is not followed by a version or a time.",
      "Write VERSION AS OF 123, VERSION AS OF 'a_tag' or TIMESTAMP AS OF '2026-03-01 14:30:00'. In a statement, a time may also be an expression.",
    );

  return { view: { table, at: selector }, length: start + 4 + prefix - at };
}

function fileWithOptions(tokens: readonly Token[], at: number): Reference | undefined {
  const file = fileAt(tokens, at);
  if (file === undefined || file.length === 1) return undefined;
  return { view: { table: [file.name], options: file.options }, length: file.length };
}

function changelogWithOptions(tokens: readonly Token[], at: number): Reference | undefined {
  const table = pathAt(tokens, at);
  const end = at + table.length * 2 - 1;
  const isChangelog = table.length > 1 && table.at(-1)?.toLowerCase() === "changes";
  const close = isChangelog && phraseLength(tokens, end, "WITH (") > 0 ? closingIndex(tokens, end + 1) : -1;
  if (close < 0) return undefined;
  return {
    view: { table, changelog: readChangelogOptions(tokens.slice(end + 2, close)) },
    length: close + 1 - at,
  };
}

/** Delta's `table_changes('t', from, to)`, where each end is a version or a timestamp. */
function tableChanges(tokens: readonly Token[], at: number): Reference | undefined {
  if (phraseLength(tokens, at, "TABLE_CHANGES (", "TABLE_CHANGES_BY_PATH (") === 0) return undefined;
  const close = closingIndex(tokens, at + 1);
  const [table, ...ends] = splitTokens(tokens.slice(at + 2, close), ",").map((part) =>
    part.length === 1 ? part[0] : undefined,
  );
  const selectors = ends.flatMap((end): VersionSelector[] => {
    if (end?.kind === "string") return [{ kind: "timestamp", timestamp: end.value }];
    return end !== undefined && /^\d+$/.test(end.text) ? [{ kind: "version", id: end.text }] : [];
  });
  if (table === undefined || selectors.length !== ends.length || ![1, 2].includes(ends.length)) {
    throw invalid(
      "table_changes has the wrong arguments.",
      "Write table_changes('t', 2) or table_changes('t', 2, 5), with versions or timestamps.",
    );
  }
  return {
    view: {
      table: nameInText(table.value, phraseLength(tokens, at, "TABLE_CHANGES_BY_PATH") > 0),
      changesFrom: selectors[0],
      at: selectors[1],
    },
    length: close + 1 - at,
  };
}

/** Replaces each view of a table by a table in a schema of its own, which is added to `versions`. */
export function withTableViews(tokens: readonly Token[], versions: Versions): Token[] {
  const replaced: Token[] = [];
  for (let at = 0, token = tokens[0]; token !== undefined; token = tokens[at]) {
    const reference =
      timeTravel(tokens, at) ??
      tableChanges(tokens, at) ??
      changelogWithOptions(tokens, at) ??
      fileWithOptions(tokens, at);
    at += reference?.length ?? 1;
    if (reference === undefined) {
      // Spark's default namespace is a reserved word in DuckDB.
      const isNamespace = phraseLength(tokens, at - 1, "DEFAULT .") > 0;
      replaced.push(isNamespace ? { ...token, kind: "name", text: inBackticks(token.value) } : token);
      continue;
    }
    const [schema, name = ""] = [`lakescope_version_${versions.size}`, reference.view.table.at(-1)];
    versions.set(schema, reference.view);
    replaced.push(
      { ...token, kind: "word", text: schema, value: schema },
      { ...token, kind: "symbol", text: ".", value: ".", isSpaced: false },
      { ...token, kind: "name", text: inBackticks(name), value: name, isSpaced: false },
    );
  }
  return replaced;
}
