// Seeded random expressions. Each family of functions gives templates, whose holes are filled with values of a kind.

/** Columns of rows.ts, and literals. */
const LEAVES = {
  boolean: ["b", "true", "CAST(NULL AS BOOLEAN)"],
  small: ["k", "k", "0", "1", "2", "-1", "5"],
  int: ["i", "i", "k", "y", "3", "2147483647"],
  long: ["l", "l", "i", "10L"],
  double: ["x", "x", "f", "2.5D", "1e-3"],
  decimal: ["amt", "amt", "big", "1.075", "0.5"],
  string: ["s", "s", "u", "num", "day", "'a'", "''", String.raw`'é\\'`],
  binary: ["bin", "X'41'"],
  date: ["d", "d", "DATE '2026-01-31'"],
  timestamp: ["ts", "ts", "ntz", "TIMESTAMP '2026-03-08 01:59:59.5'"],
  ints: ["ints", "array(i, k)"],
  tags: ["tags", "array(s, u)"],
  map: ["m"],
  struct: ["st"],
};

/** A small generator with good mixing, so that a seed gives the same expressions everywhere. */
function randomFrom(seed) {
  let state = BigInt(seed);
  return (count) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 33n) % count;
  };
}

/** `calls` are pairs of a kind and a template. Each in turn is the outermost call, so that all are used. */
export function randomExpressions(calls, seed, count) {
  const random = randomFrom(seed);
  const pick = (items) => items[random(items.length)];
  const filled = (template, depth) =>
    template.replace(/\{([a-z]+)\}/g, (hole, kind) => {
      if (!(kind in LEAVES)) return hole;
      const inner = calls.filter(([gives]) => gives === kind);
      return depth === 0 || inner.length === 0 || random(2) === 0
        ? pick(LEAVES[kind])
        : `(${filled(pick(inner)[1], depth - 1)})`;
    });
  const first = random(calls.length);
  return Array.from({ length: count }, (_, at) =>
    filled(calls[(first + at) % calls.length][1], 1 + random(2)),
  );
}
