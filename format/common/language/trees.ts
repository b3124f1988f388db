// A tolerant JSON parser. The linter's parser stops at an ambiguous syntax error, so that it never blames the wrong
// text. This one guesses, so that hints and hovers still work below the line being typed.
import { type JsonNode, type ScalarNode } from "../../codec/json/node";
import type { JsonTree } from "../../codec/json/tree";
import type { Span } from "../../model/finding";
import { type Token, isPunctuation, tokensOf, unquoted } from "./tokens";

const MAX_DEPTH = 200;

const ESCAPE_OR_CHARACTER = /\\u[0-9a-f]{4}|\\?[^]/gi;

function scalarKind({ text }: Token): ScalarNode["kind"] {
  if (text.startsWith('"')) return text.length > 1 && text.endsWith('"') ? "string" : "damaged";
  if (text === "true" || text === "false") return "boolean";
  if (text === "null") return "null";
  return /^-?\d[\d.eE+-]*$/.test(text) ? "number" : "damaged";
}

/** A container that is never closed is incomplete, and runs to `to`. */
function guessTree(tokens: Iterator<Token, undefined>, to: number): JsonNode {
  let token = tokens.next().value;
  let next = tokens.next().value;
  const advance = (): void => {
    [token, next] = [next, tokens.next().value];
  };
  const isKey = (): boolean => token !== undefined && !isPunctuation(token) && next?.text === ":";
  const opens = (): boolean => token?.text === "{" || token?.text === "[";
  const closes = (): boolean => token === undefined || token.text === "}" || token.text === "]";

  function close(closer: string): { end: number; complete: boolean } {
    if (token?.text !== closer) return { end: token?.start ?? to, complete: false };
    const { end } = token;
    advance();
    return { end, complete: true };
  }

  function value(key: Span | undefined, depth: number): JsonNode {
    const first = token;
    if (first === undefined || isKey() || (isPunctuation(first) && !opens())) {
      const start = key?.end ?? first?.start ?? to;
      return { kind: "damaged", start, end: start, key, text: "" };
    }
    const { start, end } = first;
    advance();
    if (!isPunctuation(first) || depth > MAX_DEPTH)
      return { kind: scalarKind(first), start, end, key, text: unquoted(first) };
    if (first.text === "[") {
      const items: JsonNode[] = [];
      // A key here means that the list's closing bracket is missing, so the key belongs to the enclosing object.
      while (!closes() && !isKey()) {
        if (token?.text === "," || token?.text === ":") advance();
        else items.push(value(undefined, depth + 1));
      }
      return { kind: "array", start, key, items, ...close("]") };
    }
    const members = new Map<string, JsonNode>();
    // The outermost object skips a stray closing bracket, since no enclosing container could match it.
    while (token !== undefined && (!closes() || (depth === 0 && next !== undefined))) {
      const name = token;
      if (isKey()) {
        advance();
        advance();
        members.set(unquoted(name), value({ start: name.start, end: name.end }, depth + 1));
      } else if (opens()) value(undefined, depth + 1);
      else advance();
    }
    return { kind: "object", start, key, members, ...close("}") };
  }
  return value(undefined, 0);
}

/** Reparses each tree that has a syntax error with the tolerant parser. */
export function recovered(text: string, trees: readonly JsonTree[]): JsonTree[] {
  return trees.map((tree, index) => {
    if (!tree.faults.some(({ kind }) => kind === "syntax")) return tree;
    const to = (trees[index + 1]?.root.start ?? text.length + 1) - 1;
    return { ...tree, root: guessTree(tokensOf(text, tree.root.start, to), to) };
  });
}

/** The JSON inside a string, with positions in the text that holds the string. */
export function embeddedTree(text: string, node: ScalarNode): JsonNode {
  const written = text.slice(node.start + 1, node.end - 1);
  const offsets = Array.from(written.matchAll(ESCAPE_OR_CHARACTER), ({ index }) => node.start + 1 + index);
  const outer = (offset: number): number => offsets[offset] ?? node.end - 1;
  function* tokens(): Generator<Token, undefined> {
    for (const token of tokensOf(node.text, 0, node.text.length))
      yield { text: token.text, start: outer(token.start), end: outer(token.end) };
  }
  return guessTree(tokens(), node.end - 1);
}
