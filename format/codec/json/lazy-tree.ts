// The tree of a text that has no fault at all. One pass notes where each value lies, and nodes are made as they are
// asked for: a long history has millions of values, and keeping a node for each takes ten times the text's memory.
import type { Span } from "../../model/finding";
import type { JsonNode, ObjectNode, ScalarNode } from "./node";

/** What is noted of each value, in the order of the text. `NEXT` is the place of the first value that is not inside it. */
const START = 0;
const END = 1;
const NEXT = 2;
const KEY_START = 3;
const KEY_END = 4;
const NAME = 5;
const NOTES = 6;

const NO_NAME = -1;

/** A larger object gets a real map, so that looking up each of its keys stays linear. */
const MOST_SEARCHED = 32;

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
const FAULT = -1;

export interface TreeLimits {
  readonly depth: number;
  readonly values: number;
}

/** Undefined for a text that is not strict JSON, repeats a key or passes a limit. */
export function indexedTree(text: string, limits: TreeLimits): JsonNode | undefined {
  const index = new Index(text);
  return index.fill(limits) ? index.node(0) : undefined;
}

/** Whether every member is a sound string. In an indexed tree, it makes no node to find out. */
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
  return pattern.test(text) ? pattern.lastIndex : FAULT;
}

function endOfEscapedString(text: string, start: number): number {
  for (let at = start + 1; at !== FAULT && at < text.length;) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at + 1;
    if (code < 0x20) break;
    at = code === BACKSLASH ? endOfMatch(ESCAPE, text, at) : at + 1;
  }
  return FAULT;
}

/** Whether the text from `start` to `end` is also at `earlier`. */
function isRepeat(text: string, earlier: number, start: number, end: number): boolean {
  for (let at = start, other = earlier; at < end; at++, other++)
    if (text.charCodeAt(at) !== text.charCodeAt(other)) return false;
  return true;
}

// These two are classes because V8, on seeing that the first objects of a literal are kept, puts all the later ones
// where only a full collection frees them.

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

/** A value's place is where its notes begin. */
class Index {
  readonly names: string[] = [];
  readonly nameIds = new Map<string, number>();
  private notes: Int32Array;
  /** By name: the last object that was found to have it. */
  private readonly owners: number[] = [];
  /** By name: the one that came next the last time, which in a list of like objects comes next again. */
  private readonly followers: number[] = [];
  /** By name: where it first stands as a key. */
  private readonly spellings: number[] = [];
  private lastName = 0;
  private readonly containers = new Map<number, JsonNode>();
  /** No backslash or control character lies between the string being read and here. */
  private plainUntil = 0;
  private hasEscapes = false;

  constructor(readonly text: string) {
    this.notes = new Int32Array(NOTES * (16 + (text.length >> 4)));
  }

  note(place: number, which: number): number {
    return this.notes[place + which] ?? 0;
  }

  fill(limits: TreeLimits): boolean {
    const { text } = this;
    const open: number[] = [];
    let closer = 0;
    // Engines skip a byte-order mark.
    let at = text.startsWith("\uFEFF") ? 1 : 0;
    for (let place = 0; open.length < limits.depth && place < limits.values * NOTES;) {
      if (place === this.notes.length) this.grow();
      const { notes } = this;
      notes[place + NAME] = NO_NAME;
      if (closer === OPEN_OBJECT + TO_CLOSER) at = this.noteKey(place, skipSpace(text, at));
      if (at === FAULT) return false;
      at = notes[place + START] = skipSpace(text, at);
      const first = text.charCodeAt(at);
      if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
        open.push(place);
        place += NOTES;
        closer = first + TO_CLOSER;
        at = skipSpace(text, at + 1);
        if (text.charCodeAt(at) !== closer) continue;
      } else {
        at = first === QUOTE ? this.endOfString(at) : endOfMatch(WORD, text, at);
        if (at === FAULT) return false;
        notes[place + END] = at;
        notes[place + NEXT] = place + NOTES;
        place += NOTES;
        at = skipSpace(text, at);
      }

      while (open.length > 0 && text.charCodeAt(at) === closer) {
        const closed = open.pop() ?? 0;
        notes[closed + END] = at + 1;
        notes[closed + NEXT] = place;
        if (closer === OPEN_OBJECT + TO_CLOSER && this.repeatsKey(closed)) return false;
        closer = text.charCodeAt(this.note(open.at(-1) ?? 0, START)) + TO_CLOSER;
        at = skipSpace(text, at + 1);
      }
      if (open.length === 0) return at === text.length;
      if (text.charCodeAt(at++) !== COMMA) return false;
    }
    return false;
  }

  /** A container is the same node each time. A scalar is a new one. */
  node(place: number): JsonNode {
    const { text } = this;
    const start = this.note(place, START);
    const end = this.note(place, END);
    const first = text[start];
    if (first === "{" || first === "[") return this.containers.get(place) ?? this.container(place);
    const key = this.key(place);
    if (first === '"') return new Scalar("string", start, end, key, this.stringAt(start, end));
    const kind = first === "n" ? "null" : first === "t" || first === "f" ? "boolean" : "number";
    return new Scalar(kind, start, end, key, text.slice(start, end));
  }

  private key(place: number): Span | undefined {
    if (this.note(place, NAME) === NO_NAME) return undefined;
    return new Key(this.note(place, KEY_START), this.note(place, KEY_END));
  }

  private container(place: number): JsonNode {
    const start = this.note(place, START);
    const end = this.note(place, END);
    const next = this.note(place, NEXT);
    const key = this.key(place);
    let node: JsonNode;
    if (this.text[start] === "{") {
      const searched = new Members(this, place + NOTES, next);
      const members = searched.size > MOST_SEARCHED ? searched.toMap() : searched;
      node = { kind: "object", start, end, key, members, complete: true };
    } else {
      const items: JsonNode[] = [];
      for (let item = place + NOTES; item < next; item = this.note(item, NEXT)) items.push(this.node(item));
      node = { kind: "array", start, end, key, items, complete: true };
    }
    this.containers.set(place, node);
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
    const notes = new Int32Array(this.notes.length * 2);
    notes.set(this.notes);
    this.notes = notes;
  }

  /** Returns where the text goes on after the colon. */
  private noteKey(place: number, start: number): number {
    const { text, notes } = this;
    const end = text.charCodeAt(start) === QUOTE ? this.endOfString(start) : FAULT;
    if (end === FAULT) return FAULT;
    const id = this.nameId(start, end);
    notes[place + KEY_START] = start;
    notes[place + KEY_END] = end;
    notes[place + NAME] = id;
    const colon = skipSpace(text, end);
    return text.charCodeAt(colon) === COLON ? colon + 1 : FAULT;
  }

  private nameId(start: number, end: number): number {
    const likely = this.followers[this.lastName] ?? 0;
    const isLikely =
      likely < this.spellings.length && isRepeat(this.text, this.spellings[likely] ?? 0, start, end);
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
    this.spellings.push(start);
    this.owners.push(-1);
    return this.names.push(name) - 1;
  }

  private repeatsKey(object: number): boolean {
    const next = this.note(object, NEXT);
    for (let member = object + NOTES; member < next; member = this.note(member, NEXT)) {
      const id = this.note(member, NAME);
      if (this.owners[id] === object) return true;
      this.owners[id] = object;
    }
    return false;
  }
}

/** An object's members, from the place of the first up to `next`. */
class Members implements ReadonlyMap<string, JsonNode> {
  constructor(
    private readonly index: Index,
    private readonly first: number,
    private readonly next: number,
  ) {}

  get size(): number {
    let count = 0;
    for (let place = this.first; place < this.next; place = this.index.note(place, NEXT)) count++;
    return count;
  }

  has(name: string): boolean {
    return this.placeOf(name) !== undefined;
  }

  get(name: string): JsonNode | undefined {
    const place = this.placeOf(name);
    return place === undefined ? undefined : this.index.node(place);
  }

  forEach(visit: (node: JsonNode, name: string, members: this) => void): void {
    const { index } = this;
    for (let place = this.first; place < this.next; place = index.note(place, NEXT))
      visit(index.node(place), index.names[index.note(place, NAME)] ?? "", this);
  }

  areStrings(): boolean {
    const { index } = this;
    for (let place = this.first; place < this.next; place = index.note(place, NEXT))
      if (index.text.charCodeAt(index.note(place, START)) !== QUOTE) return false;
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

  private placeOf(name: string): number | undefined {
    const { index } = this;
    const id = index.nameIds.get(name);
    for (let place = this.first; place < this.next; place = index.note(place, NEXT))
      if (index.note(place, NAME) === id) return place;
    return undefined;
  }
}
