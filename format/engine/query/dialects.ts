// Turns a query or an expression into DuckDB's SQL, as the session's dialect says. docs/sql.md has the rules.
import { TableError, invalid, messageOf } from "../../base/errors";
import { toDuckDbSql } from "../../sql/dialect";
import { prefixAliasesIn } from "../../sql/prefix-aliases";
import type { Mode, Translation } from "../../sql/spark";
import { BUILT_IN_NAMES } from "../../sql/spark/functions/built-in-names";
import { NotSparkError, SparkSyntaxError } from "../../sql/spark/values/errors";
import { type Token, isToken } from "../../sql/tokens";
import type { Session } from "../session/session";
import { QuerySyntaxError } from "../session/syntax";

export interface EngineText {
  readonly sql: string;
  /** Present if the translator understood the text, even if `sql` is the text itself. */
  readonly translation?: Translation;
  /** Whether `sql` is the text itself, as DuckDB reads it. */
  readonly isVerbatim: boolean;
}

/** These have a meaning without the translator, through `toDuckDbSql`. */
const CONSTRUCTORS = ["array", "map", "named_struct"];

/** The first function in the text that Spark has and DuckDB lacks. */
async function sparkOnlyFunction(session: Session, tokens: readonly Token[]): Promise<string | undefined> {
  const called = tokens.flatMap(({ kind, value }, at) =>
    kind === "word" && isToken(tokens[at + 1], "(") ? [value.toLowerCase()] : [],
  );
  const names = [...new Set(called)].filter(
    (name) => BUILT_IN_NAMES.has(name) && !CONSTRUCTORS.includes(name),
  );
  if (names.length === 0) return undefined;
  const known = await session.rows(
    "SELECT function_name FROM duckdb_functions() UNION SELECT keyword_name FROM duckdb_keywords()",
  );
  return names.find((name) => !known.some(([own]) => own === name));
}

/** Throws the translator's error, if the text cannot be DuckDB's either. */
async function ensureNoSparkFunction(
  session: Session,
  tokens: readonly Token[],
  error: TableError,
): Promise<void> {
  const name = await sparkOnlyFunction(session, tokens);
  if (name === undefined) return;
  if (!(error instanceof SparkSyntaxError)) throw error;
  throw invalid(
    `${name} is Spark's, so the syntax around it must be Spark's too. ${error.message}`,
    "Write it as Spark would, or use a function of DuckDB's.",
  );
}

/** DuckDB binds these, and then takes `payload:id` for an alias, or fails on a time or a unit that only Spark reads. */
function mayMislead(tokens: readonly Token[]): boolean {
  const isSparksCall = (token: Token, at: number): boolean =>
    isToken(token, "TO_TIMESTAMP", "DATE_TRUNC") &&
    /^'(\d{4}-\d|(yy|yyyy|mm|dd)')/i.test(tokens[at + 2]?.text ?? "");
  return prefixAliasesIn(tokens).length > 0 || tokens.some(isSparksCall);
}

function isAboutText(error: unknown): error is TableError {
  if (!(error instanceof TableError) || error.code !== "invalid") return false;
  return (
    error instanceof QuerySyntaxError ||
    error.message.startsWith("The table function") ||
    /^(Binder|Catalog|Parser) Error/.test(messageOf(error.cause))
  );
}

/**
 * Gives `use` the text in DuckDB's SQL. With no dialect chosen, a query is first tried as it is, so that it means what
 * DuckDB makes of it. `use` must then bind it, and may be called again with a translation.
 */
export async function inDialect<Result>(
  session: Session,
  tokens: readonly Token[],
  translate: (mode: Mode) => Promise<Translation>,
  use: (text: EngineText) => Promise<Result>,
): Promise<Result> {
  const verbatim = (translation?: Translation): Promise<Result> =>
    use({ sql: toDuckDbSql(tokens), translation, isVerbatim: true });
  const translated = (translation: Translation): Promise<Result> =>
    translation.isRewritten
      ? use({ sql: translation.sql, translation, isVerbatim: false })
      : verbatim(translation);
  const attempt = (mode: Mode): Promise<Translation | TableError> =>
    translate(mode).catch((error: unknown) => {
      if (
        error instanceof NotSparkError ||
        (mode === "mixed" && error instanceof TableError && error.code === "unsupported")
      )
        return error;
      throw error;
    });
  const { dialect } = session.scope;
  if (dialect === "duckdb") return verbatim();
  if (dialect === "spark") return translated(await translate("spark"));

  const isTranslatedFirst = session.isChange || mayMislead(tokens);
  let reading = isTranslatedFirst ? await attempt(session.isChange ? "agreed" : "mixed") : undefined;
  if (reading !== undefined && !(reading instanceof TableError)) return translated(reading);
  if (reading !== undefined && session.isChange) await ensureNoSparkFunction(session, tokens, reading);
  try {
    return await verbatim();
  } catch (error) {
    if (!isAboutText(error)) throw error;
    reading ??= await attempt("mixed");
    if (!(reading instanceof TableError)) {
      if (reading.isRewritten) return translated(reading);
      throw error;
    }
    await ensureNoSparkFunction(session, tokens, reading);
    const isSparks = error instanceof QuerySyntaxError && !(reading instanceof SparkSyntaxError);
    throw isSparks ? reading : error;
  }
}
