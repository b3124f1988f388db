// Text that was written as Spark SQL goes to Spark as it is, but for the names of tables and files.
import { expressionTokens } from "../../sql/dialect";
import type { TableView } from "../../sql/table-names";
import { type Versions, withTableViews } from "../../sql/table-views";
import { type Token, isToken, joinTokens } from "../../sql/tokens";
import { tablePositions } from "./table-positions";
import { sparkName, sparkText, untranslatable } from "./text";

/** Spark before 4.1 reads a doubled quote as two strings, a setting makes "x" a name, and `${…}` is filled in. */
function spelling({ kind, text, value }: Token): string {
  const isPortable = /^r?'[^'\p{Cc}]*'$/iu.test(text) && !text.includes("${");
  return kind !== "string" || isPortable ? text : sparkText(value);
}

/** `isSource` is for what follows a merge's USING. `rowsSql` gives Spark's name for a table or a file. */
export async function asWritten(
  text: string,
  isSource: boolean,
  rowsSql: (view: TableView) => Promise<string>,
): Promise<string> {
  const versions: Versions = new Map();
  const tokens = withTableViews(expressionTokens(text, "spark"), versions);
  if (tokens.some((token) => isToken(token, ";"))) throw untranslatable("a semicolon within a statement");
  const pieces = tokens.map((token, at) => ({
    text: spelling(token),
    isSpaced: token.isSpaced || (token.kind === "string" && tokens[at - 1]?.kind === "string"),
  }));
  for (const { path, from, to, aliasAt } of tablePositions(tokens, isSource)) {
    const name = await rowsSql(versions.get(path[0] ?? "") ?? { table: path });
    const isSpaced = !isToken(tokens[from - 1], "(");
    pieces.fill({ text: "", isSpaced: false }, from, to).splice(from, 1, { text: name, isSpaced });
    // Columns may be qualified by the name that was written.
    const [own, last] = [sparkName(path.at(-1) ?? ""), (aliasAt ?? 0) - 1];
    const piece = pieces[last];
    if (piece !== undefined && name !== own) pieces[last] = { ...piece, text: `${piece.text} AS ${own}` };
  }
  const sql = joinTokens(pieces);
  if (sql.includes("${")) throw untranslatable("${…}, which Spark would take for a variable,");
  return sql;
}
