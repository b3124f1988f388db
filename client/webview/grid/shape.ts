// Where a type has maps in it. On the wire a map is a list of pairs, so only its type tells it from a list.

export interface Shape {
  readonly isMap: boolean;
  /** A struct's members by name, a list's `element`, or a map's `key` and `value`. */
  readonly parts: ReadonlyMap<string, Shape | undefined>;
}

const known = new Map<string, Shape | undefined>();

/** Of a type such as `list<map<string, int>>`. Undefined for one with no map in it. */
export function shapeOf(type: string): Shape | undefined {
  if (!known.has(type)) known.set(type, parse(type));
  return known.get(type);
}

function parse(type: string): Shape | undefined {
  const [, kind, inside] = /^(struct|list|map)<(.*)>$/s.exec(type) ?? [];
  if (inside === undefined || !type.includes("map<")) return undefined;
  const parts = split(inside).map((part, index) => {
    if (kind !== "struct")
      return [kind === "list" ? "element" : index === 0 ? "key" : "value", parse(part)] as const;
    const [name = "", ...rest] = part.split(": ");
    return [name, parse(rest.join(": "))] as const;
  });
  return { isMap: kind === "map", parts: new Map(parts) };
}

/** At the commas that are outside all brackets. */
function split(text: string): string[] {
  const parts: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/[<>()]|, /g)) {
    if (token !== ", ") depth += "<(".includes(token) ? 1 : -1;
    else if (depth === 0) {
      parts.push(text.slice(start, index));
      start = index + token.length;
    }
  }
  return [...parts, text.slice(start)];
}
