// JSON text as Spark's parser reads it. It keeps repeated keys and the digits of numbers, and ignores what follows the value.
import { untranslated } from "../values/errors";

export type JsonNode =
  | { readonly kind: "null" }
  | { readonly kind: "boolean" | "number" | "string"; readonly text: string }
  | { readonly kind: "array"; readonly items: readonly JsonNode[] }
  | { readonly kind: "object"; readonly entries: readonly (readonly [string, JsonNode])[] };

export interface Malformed {
  readonly kind: "malformed";
  /** How many arrays, objects and strings were open at the fault. */
  readonly depth: number;
  /** Whether the text only ends too early. */
  readonly isTruncated: boolean;
}

/** What is allowed beyond the standard. Each of Spark's functions has its own choice. */
interface Leniency {
  readonly singleQuotes?: boolean;
  readonly controlCharacters?: boolean;
  readonly nonFiniteNumbers?: boolean;
}

/** Spark's parser has limits a little above these, which depend on its version. */
const [MOST_DEPTH, MOST_DIGITS, LONGEST_KEY, LONGEST_STRING] = [500, 900, 40_000, 16_000_000];

const NUMBER = /-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const NON_FINITE = /NaN|[+-]?Infinity|[+-]INF/y;
const WORD = /(true|false|null)(?![\p{ID_Continue}\p{Sc}\p{Cf}\x7f-\x9f])/uy;
const ESCAPE = /\\(u[\da-fA-F]{4}|["'\\/bfnrt])/y;
const LONE_SURROGATE = /\p{Surrogate}/u;

class Reader {
  at = 0;
  depth = 0;

  constructor(
    private readonly text: string,
    private readonly leniency: Leniency,
  ) {}

  /** The next character that is not white space, without taking it. */
  peek(): string {
    while (this.isAtSpace()) this.at++;
    return this.text.charAt(this.at);
  }

  private isAtSpace(): boolean {
    const code = this.text.charCodeAt(this.at);
    return code === 32 || code === 10 || code === 13 || code === 9;
  }

  private accept(mark: string): boolean {
    const isNext = this.peek() === mark;
    if (isNext) this.at++;
    return isNext;
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  private string(longest: number): string | undefined {
    const quote = this.peek();
    if (quote !== '"' && (quote !== "'" || this.leniency.singleQuotes !== true)) return undefined;
    this.depth++;
    let [value, from] = ["", ++this.at];
    for (let next = this.text[from]; next !== quote; next = this.text[this.at]) {
      if (next === undefined || (next < " " && this.leniency.controlCharacters !== true)) return undefined;
      if (next !== "\\") {
        this.at++;
        continue;
      }
      value += this.text.slice(from, this.at);
      const escape = this.match(ESCAPE);
      if (escape === undefined || (escape === "\\'" && this.leniency.singleQuotes !== true)) return undefined;
      value += escape === "\\'" ? "'" : (JSON.parse(`"${escape}"`) as string);
      from = this.at;
    }
    if (value !== "" && LONE_SURROGATE.test(value)) throw untranslated("JSON with half of a surrogate pair");
    value += this.text.slice(from, this.at++);
    if (value.length > longest) throw untranslated("JSON with such a long key or string");
    this.depth--;
    return value;
  }

  private list<Item>(close: string, read: () => Item | undefined): Item[] | undefined {
    if (++this.depth > MOST_DEPTH) throw untranslated(`JSON that is nested more than ${MOST_DEPTH} deep`);
    const items: Item[] = [];
    while (!this.accept(close)) {
      const item = items.length === 0 || this.accept(",") ? read() : undefined;
      if (item === undefined) return undefined;
      items.push(item);
    }
    this.depth--;
    return items;
  }

  private entry(): [string, JsonNode] | undefined {
    const key = this.string(LONGEST_KEY);
    if (key === undefined || !this.accept(":")) return undefined;
    const value = this.value();
    return value && [key, value];
  }

  private number(): JsonNode | undefined {
    const text = this.match(NUMBER);
    if (text === undefined) {
      const word = this.leniency.nonFiniteNumbers === true ? this.match(NON_FINITE) : undefined;
      return word === undefined ? undefined : { kind: "number", text: word };
    }
    if (text.length > MOST_DIGITS) throw untranslated("JSON with such a long number");
    const isEnded = this.depth > 0 || this.at === this.text.length || this.isAtSpace();
    return isEnded ? { kind: "number", text } : undefined;
  }

  /** Undefined if the text is malformed. */
  value(): JsonNode | undefined {
    if (this.accept("[")) {
      const items = this.list("]", () => this.value());
      return items && { kind: "array", items };
    }
    if (this.accept("{")) {
      const entries = this.list("}", () => this.entry());
      return entries && { kind: "object", entries };
    }
    if (this.peek() === '"' || this.peek() === "'") {
      const text = this.string(LONGEST_STRING);
      return text === undefined ? undefined : { kind: "string", text };
    }
    const word = this.match(WORD);
    if (word === undefined) return this.number();
    return word === "null" ? { kind: "null" } : { kind: "boolean", text: word };
  }
}

export function readJson(text: string, leniency: Leniency): JsonNode | Malformed {
  const reader = new Reader(text, leniency);
  return reader.value() ?? { kind: "malformed", depth: reader.depth, isTruncated: reader.at === text.length };
}

export function isWholeNumber(text: string): boolean {
  return /^-?\d+$/.test(text);
}

/** A whole number has no negative zero. */
export function doubleOf(text: string): number {
  return text === "-0" ? 0 : Number(text.replace("INF", "Infinity"));
}
