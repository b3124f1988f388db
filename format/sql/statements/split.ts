// Finds a script's statements one at a time, because each may change the dialect in which the next is read.
import type { Dialect } from "../../model/work";
import { type Token, isToken, tokensFrom } from "../tokens";

interface LexedStatement {
  /** Without the semicolon. Empty for an empty statement. */
  readonly tokens: readonly Token[];
  readonly semicolon?: Token;
  /** Where the next statement starts. */
  readonly end: number;
}

/** The value of a SET is any text up to a semicolon, a comment or the line's end, such as `Asia/Seoul` or `10MB`. */
const BARE_VALUE = /([ \t]*)([^\s;'"`](?:(?![ \t](?:--|\/\*))[^;\r\n])*)/y;

function bareValueAt(script: string, offset: number): Token | undefined {
  BARE_VALUE.lastIndex = offset;
  const [, gap = "", found] = BARE_VALUE.exec(script) ?? [];
  const text = found?.trimEnd();
  if (text === undefined) return undefined;
  return { kind: "word", text, value: text, start: offset + gap.length, isSpaced: gap !== "" };
}

/** See `readTokens` for `isDamaged`. */
export function lexStatement(
  script: string,
  from: number,
  dialect: Dialect | undefined,
  isDamaged = false,
): LexedStatement {
  const tokens: Token[] = [];
  let lexer = tokensFrom(script, from, isDamaged, dialect);
  for (let next = lexer.next(); next.done !== true; next = lexer.next()) {
    const token = next.value;
    if (isToken(token, ";")) return { tokens, semicolon: token, end: token.start + 1 };
    tokens.push(token);
    const isSetting = token.text === "=" && isToken(tokens[0], "SET");
    const value = isSetting ? bareValueAt(script, token.start + 1) : undefined;
    if (value === undefined) continue;
    tokens.push(value);
    lexer = tokensFrom(script, value.start + value.text.length, isDamaged, dialect);
  }
  return { tokens, end: script.length };
}
