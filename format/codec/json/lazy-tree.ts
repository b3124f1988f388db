// The fast path for valid JSON. One pass indexes where each value lies, and nodes are built only on demand:
// a long history has millions of values, and a node for each would take ten times the text's memory.
import type { Span } from "../../model/finding";
import type { JsonNode, ObjectNode, ScalarNode } from "./node";

/** The fields of a value's index entry. Entries are in text order, and `NEXT` is the first one outside this value. */
const START = 0;
const END = 1;
const NEXT = 2;
const KEY_START = 3;
const KEY_END = 4;
const NAME = 5;
const ENTRY_SIZE = 6;

const NO_NAME = -1;

/** A larger object gets a real map, so that looking up each of its keys stays linear. */
const MAX_LINEAR_SEARCH = 32;

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;
/** From each opening bracket's code to its closing one's. */
const TO_CLOSER = 2;

const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
/** What a string may hold without an escape, and the quote. */
const PLAIN_RUN = /[ -[\]-\uffff]*/y;
const INVALID = -1;

export interface TreeLimits {
  readonly depth: number;
  readonly values: number;
}

/** Undefined for a text that is not strict JSON, repeats a key or passes a limit. */
export function indexedTree(text: string, limits: TreeLimits): JsonNode | undefined {
  const index = new Index(text);
  return index.fill(limits) ? index.node(0) : undefined;
}

/** Whether every member is a valid string. In an indexed tree, it finds out without building nodes. */
export function holdsOnlyStrings({ members }: ObjectNode): boolean {
  return members instanceof Members
    ? members.areStrings()
    : [...members.values()].every(({ kind }) => kind === "string");
}

export function skipSpace(text: string, from: number, to = text.length): number {
  for (let at = from; at < to; at++) {
    const code = text.charCodeAt(at);
    if (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09) return at;
  }
  return to;
}

function endOfMatch(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : INVALID;
}

function endOfEscapedString(text: string, start: number): number {
  for (let at = start + 1; at !== INVALID && at < text.length;) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at + 1;
    if (code < 0x20) break;
    at = code === BACKSLASH ? endOfMatch(ESCAPE, text, at) : at + 1;
  }
  return INVALID;
}

/** Whether the text from `start` to `end` is also at `earlier`. */
function occursAt(text: string, earlier: number, start: number, end: number): boolean {
  for (let at = start, other = earlier; at < end; at++, other++)
    if (text.charCodeAt(at) !== text.charCodeAt(other)) return false;
  return true;
}

// These two are classes, not object literals. If a literal's first objects survive, V8 allocates all its later ones
// in the old generation, where only a full collection frees them.

class Key implements Span {
  constructor(
    readonly start: number,
    readonly end: number,
  ) {}
}

class Scalar implements ScalarNode {
  constructor(
    readonly kind: ScalarNode["kind"],
    readonly start: number,
    readonly end: number,
    readonly key: Span | undefined,
    readonly text: string,
  ) {}
}

/** An entry is identified by its offset in `fields`. */
class Index {
  readonly names: string[] = [];
  readonly nameIds = new Map<string, number>();
  private fields: Int32Array;
  /** By name id: the last object that had this key. It detects repeated keys. */
  private readonly owners: number[] = [];
  /** By name id: the key that followed it last time. In a list of similar objects, that predicts the next key. */
  private readonly followers: number[] = [];
  /** By name id: the offset in the text of its first use as a key. */
  private readonly firstOffsets: number[] = [];
  private lastName = 0;
  private readonly containers = new Map<number, JsonNode>();
  /** No backslash or control character lies between the string being read and here. */
  private plainUntil = 0;
  private hasEscapes = false;

  constructor(readonly text: string) {
    this.fields = new Int32Array(ENTRY_SIZE * (16 + (text.length >> 4)));
  }

  field(entry: number, offset: number): number {
    return this.fields[entry + offset] ?? 0;
  }

  fill(limits: TreeLimits): boolean {
    const { text } = this;
    const open: number[] = [];
    let closer = 0;
    // Engines skip a byte-order mark.
    let at = text.startsWith("\uFEFF") ? 1 : 0;
    for (let entry = 0; open.length < limits.depth && entry < limits.values * ENTRY_SIZE;) {
      if (entry === this.fields.length) this.grow();
      const { fields } = this;
      fields[entry + NAME] = NO_NAME;
      if (closer === OPEN_OBJECT + TO_CLOSER) at = this.recordKey(entry, skipSpace(text, at));
      if (at === INVALID) return false;
      at = fields[entry + START] = skipSpace(text, at);
      const first = text.charCodeAt(at);
      if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
        open.push(entry);
        entry += ENTRY_SIZE;
        closer = first + TO_CLOSER;
        at = skipSpace(text, at + 1);
        if (text.charCodeAt(at) !== closer) continue;
      } else {
        at = first === QUOTE ? this.endOfString(at) : endOfMatch(WORD, text, at);
        if (at === INVALID) return false;
        fields[entry + END] = at;
        fields[entry + NEXT] = entry + ENTRY_SIZE;
        entry += ENTRY_SIZE;
        at = skipSpace(text, at);
      }

      while (open.length > 0 && text.charCodeAt(at) === closer) {
        const closed = open.pop() ?? 0;
        fields[closed + END] = at + 1;
        fields[closed + NEXT] = entry;
        if (closer === OPEN_OBJECT + TO_CLOSER && this.repeatsKey(closed)) return false;
        closer = text.charCodeAt(this.field(open.at(-1) ?? 0, START)) + TO_CLOSER;
        at = skipSpace(text, at + 1);
      }
      if (open.length === 0) return at === text.length;
      if (text.charCodeAt(at++) !== COMMA) return false;
    }
    return false;
  }

  /** Containers are cached, so each is the same object every time. Scalars are built anew. */
  node(entry: number): JsonNode {
    const { text } = this;
    const start = this.field(entry, START);
    const end = this.field(entry, END);
    const first = text[start];
    if (first === "{" || first === "[") return this.containers.get(entry) ?? this.container(entry);
    const key = this.key(entry);
    if (first === '"') return new Scalar("string", start, end, key, this.stringAt(start, end));
    const kind = first === "n" ? "null" : first === "t" || first === "f" ? "boolean" : "number";
    return new Scalar(kind, start, end, key, text.slice(start, end));
  }

  private key(entry: number): Span | undefined {
    if (this.field(entry, NAME) === NO_NAME) return undefined;
    return new Key(this.field(entry, KEY_START), this.field(entry, KEY_END));
  }

  private container(entry: number): JsonNode {
    const start = this.field(entry, START);
    const end = this.field(entry, END);
    const next = this.field(entry, NEXT);
    const key = this.key(entry);
    let node: JsonNode;
    if (this.text[start] === "{") {
      const searched = new Members(this, entry + ENTRY_SIZE, next);
      const members = searched.size > MAX_LINEAR_SEARCH ? searched.toMap() : searched;
      node = { kind: "object", start, end, key, members, complete: true };
    } else {
      const items: JsonNode[] = [];
      for (let item = entry + ENTRY_SIZE; item < next; item = this.field(item, NEXT))
        items.push(this.node(item));
      node = { kind: "array", start, end, key, items, complete: true };
    }
    this.containers.set(entry, node);
    return node;
  }

  private stringAt(start: number, end: number): string {
    const raw = this.text.slice(start + 1, end - 1);
    return this.hasEscapes && raw.includes("\\") ? (JSON.parse(this.text.slice(start, end)) as string) : raw;
  }

  private endOfString(start: number): number {
    const { text } = this;
    if (this.plainUntil <= start) this.plainUntil = endOfMatch(PLAIN_RUN, text, start);
    const quote = text.indexOf('"', start + 1);
    if (quote >= 0 && quote < this.plainUntil) return quote + 1;
    this.hasEscapes = true;
    return endOfEscapedString(text, start);
  }

  private grow(): void {
    const fields = new Int32Array(this.fields.length * 2);
    fields.set(this.fields);
    this.fields = fields;
  }

  /** Returns the offset after the colon. */
  private recordKey(entry: number, start: number): number {
    const { text, fields } = this;
    const end = text.charCodeAt(start) === QUOTE ? this.endOfString(start) : INVALID;
    if (end === INVALID) return INVALID;
    const id = this.nameId(start, end);
    fields[entry + KEY_START] = start;
    fields[entry + KEY_END] = end;
    fields[entry + NAME] = id;
    const colon = skipSpace(text, end);
    return text.charCodeAt(colon) === COLON ? colon + 1 : INVALID;
  }

  private nameId(start: number, end: number): number {
    const likely = this.followers[this.lastName] ?? 0;
    const isLikely =
      likely < this.firstOffsets.length && occursAt(this.text, this.firstOffsets[likely] ?? 0, start, end);
    const id = isLikely ? likely : this.intern(start, end);
    this.followers[this.lastName] = id;
    this.lastName = id;
    return id;
  }

  private intern(start: number, end: number): number {
    const name = this.stringAt(start, end);
    const known = this.nameIds.get(name);
    if (known !== undefined) return known;
    this.nameIds.set(name, this.names.length);
    this.firstOffsets.push(start);
    this.owners.push(-1);
    return this.names.push(name) - 1;
  }

  private repeatsKey(object: number): boolean {
    const next = this.field(object, NEXT);
    for (let member = object + ENTRY_SIZE; member < next; member = this.field(member, NEXT)) {
      const id = this.field(member, NAME);
      if (this.owners[id] === object) return true;
      this.owners[id] = object;
    }
    return false;
  }
}

/** An object's members, read from the entries between `first` and `next`. */
class Members implements ReadonlyMap<string, JsonNode> {
  constructor(
    private readonly index: Index,
    private readonly first: number,
    private readonly next: number,
  ) {}

  get size(): number {
    let count = 0;
    for (let entry = this.first; entry < this.next; entry = this.index.field(entry, NEXT)) count++;
    return count;
  }

  has(name: string): boolean {
    return this.entryOf(name) !== undefined;
  }

  get(name: string): JsonNode | undefined {
    const entry = this.entryOf(name);
    return entry === undefined ? undefined : this.index.node(entry);
  }

  forEach(visit: (node: JsonNode, name: string, members: this) => void): void {
    const { index } = this;
    for (let entry = this.first; entry < this.next; entry = index.field(entry, NEXT))
      visit(index.node(entry), index.names[index.field(entry, NAME)] ?? "", this);
  }

  areStrings(): boolean {
    const { index } = this;
    for (let entry = this.first; entry < this.next; entry = index.field(entry, NEXT))
      if (index.text.charCodeAt(index.field(entry, START)) !== QUOTE) return false;
    return true;
  }

  toMap(): Map<string, JsonNode> {
    const map = new Map<string, JsonNode>();
    this.forEach((node, name) => map.set(name, node));
    return map;
  }

  keys(): MapIterator<string> {
    return this.toMap().keys();
  }

  values(): MapIterator<JsonNode> {
    return this.toMap().values();
  }

  entries(): MapIterator<[string, JsonNode]> {
    return this.toMap().entries();
  }

  [Symbol.iterator](): MapIterator<[string, JsonNode]> {
    return this.entries();
  }

  private entryOf(name: string): number | undefined {
    const { index } = this;
    const id = index.nameIds.get(name);
    for (let entry = this.first; entry < this.next; entry = index.field(entry, NEXT))
      if (index.field(entry, NAME) === id) return entry;
    return undefined;
  }
}
