// Strict JSON with positions, over jsonc-parser's scanner. That library's own tree rounds numbers,
// overflows the stack on deep nesting, and recovers from a lost bracket by guessing at the structure.
// This parser recovers from a fault only when the intent is clear, as with a missing comma, and otherwise stops.
import { type JSONScanner, createScanner } from "jsonc-parser";
import { type Span, quoted } from "../../model/finding";
import { indexedTree, skipSpace } from "./lazy-tree";
import type { ArrayNode, JsonNode, ObjectNode, ScalarNode } from "./node";

export interface JsonFault {
  /** `too-large` is a limit of this parser, not a fault of the text. */
  readonly kind: "syntax" | "repeated-key" | "too-large";
  readonly span: Span;
  /** A whole sentence. */
  readonly message: string;
}

export interface JsonTree {
  readonly root: JsonNode;
  readonly faults: readonly JsonFault[];
}

/** Jackson, which the Java engines parse with, refuses to go deeper. */
const MAX_DEPTH = 1000;

/** Over 100 MB of real metadata, and about as many nodes as Node's default heap can hold. */
const MAX_VALUES = 5_000_000;

const MAX_SYNTAX_FAULTS = 100;

/** A fault within this many tokens of another is assumed to be caused by it, and is not reported. */
const CASCADE_TOKENS = 2;

const UNCLOSED_STRING = "This string has no closing quote.";

/** By the value of jsonc-parser's ScanError, a const enum that isolated modules cannot import. */
const STRING_FAULTS: Readonly<Record<number, string>> = {
  2: UNCLOSED_STRING,
  4: "This string has a \\u escape without four hex digits.",
  5: "This string has an unknown escape: write a backslash as \\\\.",
  6: "This string holds a raw control character, which must be escaped.",
};

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

type Token = "{" | "}" | "[" | "]" | ":" | "," | "string" | "word" | "end";

/** Never throws. Text after a fault that the parser cannot recover from is left out of the tree. */
export function parseJsonTree(text: string): JsonTree {
  const root = indexedTree(text, { depth: MAX_DEPTH, values: MAX_VALUES });
  return root === undefined ? parseDamagedJson(text) : { root, faults: [] };
}

/** The general parser. It takes any text, and builds every node at once. */
export function parseDamagedJson(text: string): JsonTree {
  return new Parser(text, 0, text.length).document();
}

/**
 * One tree for each line that is not blank, with positions in the whole text. An object that someone has
 * pretty-printed, from a `{` alone on its line to a `}` that starts one, is a single tree.
 */
export function parseJsonLines(text: string): JsonTree[] {
  const entries = /\{[ \t\r]*\n(?:[^]*?\n(?:\}[^\n]*|(?=\{))|[^]*)|[^ \t\r\n\uFEFF][^\n]*/g;
  return Array.from(text.matchAll(entries), ({ 0: entry, index }) =>
    new Parser(text, index, index + entry.length).document(),
  );
}

/** Parses concatenated JSON values, however they are laid out. Undefined if there is a syntax error. */
export function parseJsonSequence(text: string): JsonNode[] | undefined {
  return new Parser(text, 0, text.length).sequence();
}

class Parser {
  private readonly scanner: JSONScanner;
  private readonly faults: JsonFault[] = [];
  private token: Token = "end";
  private start = 0;
  private end = 0;
  private previousStart = 0;
  private previousEnd = 0;
  private tokensSinceFault = Infinity;
  private unclosedStringEnd = -1;
  private syntaxFaults = 0;
  private values = 0;
  private stopped = false;

  constructor(
    private readonly text: string,
    from: number,
    private readonly to: number,
  ) {
    // The text is cut at `to`, or an unclosed comment would be scanned to the end of the text once for each line.
    this.scanner = createScanner(text.slice(0, to));
    // Engines skip a byte-order mark.
    this.end = text[from] === "\uFEFF" ? from + 1 : from;
  }

  document(): JsonTree {
    this.advance();
    let root = this.value(undefined, 0);
    if (this.token !== "end") {
      this.report(this.here(), "Text follows the end of the document. Look for an extra closing bracket.");
      if (root.kind === "object") {
        root = { ...root, complete: false, members: new Map([...root.members].slice(0, -1)) };
      }
    }
    return { root, faults: this.faults };
  }

  sequence(): JsonNode[] | undefined {
    const values: JsonNode[] = [];
    this.advance();
    while (this.token !== "end" && this.syntaxFaults === 0) values.push(this.value(undefined, 0));
    return this.syntaxFaults === 0 && !this.stopped ? values : undefined;
  }

  private value(key: Span | undefined, depth: number): JsonNode {
    if (++this.values > MAX_VALUES && !this.stopped) {
      this.faults.push({ kind: "too-large", span: this.here(), message: "The document is too large." });
      this.stop();
    } else if (depth >= MAX_DEPTH) {
      this.report(this.here(), `Values are nested more than ${MAX_DEPTH} deep.`);
      this.stop();
    }
    if (this.token === "{") return this.object(key, depth);
    if (this.token === "[") return this.array(key, depth);
    if (this.token === "string") return this.string(key);
    if (this.token === "word") return this.word(key);
    this.expected("a value");
    return { kind: "damaged", start: this.start, end: this.start, key, text: "" };
  }

  private object(key: Span | undefined, depth: number): ObjectNode {
    const { start } = this;
    const members = new Map<string, JsonNode>();
    let lastName: string | undefined;
    let keysAreValid = true;
    this.advance();
    while (this.token === "string" || this.token === "word") {
      const name = this.token === "string" ? this.string(undefined) : this.unquotedKey();
      const span = { start: name.start, end: name.end };
      keysAreValid &&= name.kind === "string";
      if (!this.skip(":")) {
        this.expected('":"');
        if (name.kind === "damaged") this.stop();
      }
      if (this.is("end")) {
        lastName = undefined;
        break;
      }
      if (members.has(name.text)) {
        this.faults.push({
          kind: "repeated-key",
          span,
          message: `The key ${quoted(name.text)} is repeated.`,
        });
      }
      members.set(name.text, this.value(span, depth + 1));
      lastName = this.stopped ? undefined : name.text;
      if (!this.continues("}")) break;
    }
    const closed = this.close("}", "a key in double quotes");
    // A lost or extra bracket shows up late, when the value before the fault has taken in the wrong text.
    if (!closed && lastName !== undefined) members.delete(lastName);
    return { kind: "object", start, end: this.previousEnd, key, members, complete: closed && keysAreValid };
  }

  private array(key: Span | undefined, depth: number): ArrayNode {
    const { start } = this;
    const items: JsonNode[] = [];
    let stoppedWithinItem = false;
    this.advance();
    while (this.startsValue()) {
      items.push(this.value(undefined, depth + 1));
      stoppedWithinItem = this.stopped;
      if (!this.continues("]")) break;
    }
    // A string before a colon was a key, so the bracket was lost in the item before it.
    if (this.token === ":") items.pop();
    const complete = this.close("]", "a value");
    if (!complete && !stoppedWithinItem) items.pop();
    return { kind: "array", start, end: this.previousEnd, key, items, complete };
  }

  /** Reads what separates two entries. False when no entry can follow. */
  private continues(closer: "}" | "]"): boolean {
    if (this.token === closer) return false;
    if (this.skip(",")) {
      if (this.is(closer)) this.report(this.previous(), "JSON allows no comma before a closing bracket.");
      while (this.is(",")) {
        this.report(this.here(), "This comma is one too many.");
        this.advance();
      }
      return true;
    }
    const lostComma = closer === "}" ? this.token === "string" : this.startsValue();
    // A string with no closing quote runs to the end of its line, and takes the comma with it.
    if (lostComma && this.previousEnd === this.unclosedStringEnd) return true;
    this.expected(lostComma ? '","' : `"," or "${closer}"`);
    return lostComma;
  }

  private close(closer: "}" | "]", entry: string): boolean {
    if (this.skip(closer)) return true;
    this.expected(`${entry} or "${closer}"`);
    this.stop();
    return false;
  }

  private string(key: Span | undefined): ScalarNode {
    const { start, end } = this;
    const text = this.scanner.getTokenValue();
    const fault = STRING_FAULTS[this.scanner.getTokenError()];
    if (fault !== undefined) this.report({ start, end }, fault);
    if (fault === UNCLOSED_STRING) {
      this.unclosedStringEnd = end;
      if (/[{}[\]]/.test(text)) this.stop();
    }
    this.advance();
    return { kind: fault === undefined ? "string" : "damaged", start, end, key, text };
  }

  private word(key: Span | undefined): ScalarNode {
    const { start } = this;
    // The scanner splits a malformed number, such as 007, into several tokens.
    do this.advance();
    while (this.token === "word" && this.start === this.previousEnd);
    const end = this.previousEnd;
    const text = this.text.slice(start, end);
    const kind = wordKind(text);
    if (kind === "damaged") this.report({ start, end }, `${quoted(text)} is not a JSON value.`);
    // A word that runs into a quote, other than a key's, is a string that has lost its opening quote.
    const lostQuote = this.is("string") && this.start === end && this.text[this.end] !== ":";
    return { kind: lostQuote ? "damaged" : kind, start, end, key, text };
  }

  private unquotedKey(): ScalarNode {
    this.expected("a key in double quotes");
    return { ...this.word(undefined), kind: "damaged" };
  }

  private advance(): void {
    if (this.stopped) return;
    this.previousStart = this.start;
    this.previousEnd = this.end;
    this.tokensSinceFault++;
    this.scan();
    while (this.text[this.start] === "/" && this.end - this.start > 1 && !this.is("end")) {
      this.report(this.here(), "JSON has no comments.");
      this.scan();
    }
  }

  private scan(): void {
    // The scanner would build a string out of every run of indentation.
    const start = skipSpace(this.text, this.end, this.to);
    this.scanner.setPosition(start);
    this.scanner.scan();
    this.start = start;
    this.end = Math.min(this.scanner.getPosition(), this.to);
    this.token = this.stopped || start >= this.to ? "end" : tokenStartingWith(this.text.charAt(start));
  }

  private is(token: Token): boolean {
    return this.token === token;
  }

  private startsValue(): boolean {
    return this.is("{") || this.is("[") || this.is("string") || this.is("word");
  }

  private skip(token: Token): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  private here(): Span {
    return { start: this.start, end: this.end };
  }

  private previous(): Span {
    return { start: this.previousStart, end: this.previousEnd };
  }

  private expected(what: string): void {
    // Two faults in a row, or a word right after a quote, mean that the parser cannot recover.
    const isLost = this.isCascade() || (this.is("word") && this.text[this.start - 1] === '"');
    if (this.token === "end") {
      this.report(
        this.previous(),
        "The text ends too soon: it is cut short, or a closing bracket is missing.",
      );
    } else {
      const found =
        this.token === "string" ? this.scanner.getTokenValue() : this.text.slice(this.start, this.end);
      this.report(this.here(), `Expected ${what} before ${quoted(found)}.`);
    }
    if (isLost) this.stop();
  }

  private isCascade(): boolean {
    return this.tokensSinceFault <= CASCADE_TOKENS;
  }

  private report(span: Span, message: string): void {
    const isCascade = this.isCascade();
    this.tokensSinceFault = 0;
    if (this.stopped || isCascade) return;
    this.faults.push({ kind: "syntax", span, message });
    if (++this.syntaxFaults === MAX_SYNTAX_FAULTS) this.stop();
  }

  private stop(): void {
    this.stopped = true;
    this.token = "end";
  }
}

function tokenStartingWith(character: string): Token {
  if (character === '"') return "string";
  return "{}[]:,".includes(character) ? (character as Token) : "word";
}

function wordKind(text: string): ScalarNode["kind"] {
  if (text === "null") return "null";
  if (text === "true" || text === "false") return "boolean";
  return NUMBER.test(text) ? "number" : "damaged";
}
