// Mathematical functions.
//
// Spark computes most of them with fdlibm, and so does JavaScript, while DuckDB's differ in the last bit. Nothing here
// matches Java's sin, cos, tan, pow and cbrt for every value, so those can be one unit in the last place from Spark's.
import { amountSql } from "../calendar/intervals";
import { cast } from "../casts/cast";
import { commonType } from "../values/coercion";
import { untranslated } from "../values/errors";
import { orderKey } from "../values/nested";
import { type Typed, converted, typed } from "../values/typed";
import { BOOLEAN, DOUBLE, LONG, isAnsiInterval, isNested } from "../values/types";
import { bindAll } from "../values/variables";
import { type Functions, type SparkFunction, nativeFunction, sqlFunction } from "./definition";

const NAN = "CAST('nan' AS DOUBLE)";
const GREATEST_ROOT = Math.sqrt(Number.MAX_VALUE);
const MEASURE = "double|year-month|day-time";

function ofDouble(compute: (x: number) => number | null): SparkFunction {
  return nativeFunction("double", DOUBLE, compute);
}

/** An interval counts as its months or microseconds. */
function measured(value: Typed): Typed {
  return isAnsiInterval(value.type) ? converted(amountSql(value), DOUBLE) : value;
}

function logarithm(compute: (x: number) => number, limit = 0): SparkFunction {
  return ofDouble((x) => (x <= limit ? null : compute(x)));
}

/** DuckDB fails on an infinite angle. */
function ofAngle(template: (angle: string) => string): SparkFunction {
  return sqlFunction("double", DOUBLE, (x) => `CASE WHEN isinf(${x}) THEN ${NAN} ELSE ${template(x)} END`);
}

/** The first 21 bits of a double, whose products are exact. */
function head(x: number): number {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, x);
  view.setUint32(4, 0);
  return view.getFloat64(0);
}

/** The sum of squares is regrouped as in Java, so that its greatest term is exact. Math.hypot rounds otherwise. */
function hypotenuse(x: number, y: number): number {
  const [long, short] = [Math.max(Math.abs(x), Math.abs(y)), Math.min(Math.abs(x), Math.abs(y))];
  if (!Number.isFinite(long) || short === 0) return Math.hypot(x, y);
  const unit = long > 2 ** 400 ? 2 ** 600 : long < 2 ** -400 ? 2 ** -600 : 1;
  const [a, b] = [long / unit, short / unit];
  const squares =
    a - b > b
      ? head(a) * head(a) + (b * b + (a - head(a)) * (a + head(a)))
      : head(2 * a) * head(b) +
        ((a - b) * (a - b) + (head(2 * a) * (b - head(b)) + (2 * a - head(2 * a)) * b));
  return Math.sqrt(squares) * unit;
}

function angleOf(y: number, x: number): number {
  // For a point just left of the y axis, Java gives one unit more than a right angle, however near the point is.
  const isSteep = x < 0 && Number.isFinite(y) && Math.abs(y / x) > 2 ** 60;
  // Adding zero turns a negative zero into zero.
  return isSteep ? Math.sign(y) * (Math.PI / 2 + Number.EPSILON) : Math.atan2(y + 0, x + 0);
}

/** Spark uses the plain formula, which is less exact than Math.asinh and Math.acosh, unless the square overflows. */
function inverseHyperbolic(x: number, one: number): number {
  return x > GREATEST_ROOT ? Math.LN2 + Math.log(x) : Math.log(x + Math.sqrt(x * x + one));
}

function nearestEven(x: number): number {
  const rounded = Math.round(Math.abs(x));
  return Math.sign(x) * (rounded - Math.abs(x) === 0.5 ? rounded - (rounded % 2) : rounded);
}

function widthBucket(value: number, from: number, to: number, count: bigint): bigint | null {
  const isRange = from !== to && Number.isFinite(from) && Number.isFinite(to);
  if (!isRange || Number.isNaN(value) || count <= 0n || count === 2n ** 63n - 1n) return null;
  if (from < to ? value < from : value > from) return 0n;
  if (from < to ? value >= to : value <= to) return count + 1n;
  const before = Math.trunc((Number(count) * (value - from)) / (to - from));
  return before === Infinity ? null : BigInt(before || 0) + 1n;
}

/** Nulls are skipped. `beats` compares a later value with the best so far. */
function extreme(beats: string): SparkFunction {
  return {
    takes: "any, any, any...",
    translate(call, ...given) {
      const type = commonType(
        call.name,
        given.map((arg) => arg.type),
        false,
      );
      const args = given.map((arg) => cast(arg, type, call));
      const keys = args.map(orderKey);
      if (isNested(type))
        return args.reduce((best, next) =>
          bindAll([best, next], ([one = best, other = next]) => better(beats, one, other)),
        );
      // Beside a float, DuckDB narrows the other values.
      const isAlike =
        args.every(({ inDuckDb }) => inDuckDb === "same") &&
        (type.kind === "float" || given.every((arg) => arg.type.kind !== "float"));
      return typed(`${call.name}(${keys.join(", ")})`, type, isAlike ? "same" : undefined);
    },
  };
}

function better(beats: string, best: Typed, next: Typed): Typed {
  const wins = `${best.sql} IS NULL OR ${orderKey(next)} ${beats} ${orderKey(best)}`;
  return typed(`(CASE WHEN ${wins} THEN ${next.sql} ELSE ${best.sql} END)`, best.type);
}

function randomly(sql: string): SparkFunction {
  return {
    takes: "any?",
    translate({ name }, ...seed) {
      // Spark's sequence depends on how it splits the rows among its tasks.
      if (seed.length > 0) throw untranslated(`${name} with a seed`);
      return typed(sql, DOUBLE, "same");
    },
  };
}

export const MATH: Functions = {
  pi: sqlFunction("", DOUBLE, () => "pi()", "same"),
  e: sqlFunction("", DOUBLE, () => `${Math.E}e0`),
  "sign, signum": {
    takes: MEASURE,
    translate(_, value) {
      const { sql } = measured(value);
      return converted(`CASE WHEN ${sql} = 0 OR isnan(${sql}) THEN ${sql} ELSE sign(${sql}) END`, DOUBLE);
    },
  },
  rint: ofDouble(nearestEven),
  factorial: sqlFunction("int", LONG, (n) => `CASE WHEN ${n} BETWEEN 0 AND 20 THEN factorial(${n}) END`),
  width_bucket: {
    takes: `${MEASURE}, ${MEASURE}, ${MEASURE}, long`,
    translate(call, ...args) {
      commonType(
        call.name,
        args.slice(0, 3).map(({ type }) => type),
      );
      return call.native({ name: call.name, gives: LONG, compute: widthBucket }, ...args.map(measured));
    },
  },

  sqrt: sqlFunction("double", DOUBLE, (x) => `CASE WHEN ${x} < 0 THEN ${NAN} ELSE sqrt(${x}) END`),
  cbrt: ofDouble(Math.cbrt),
  hypot: nativeFunction("double, double", DOUBLE, hypotenuse),
  "pow, power": sqlFunction(
    "double, double",
    DOUBLE,
    (x, y) =>
      `CASE WHEN abs(${x}) = 1 AND NOT isfinite(${y}) THEN ${NAN} WHEN ${y} = 2 THEN ${x} * ${x} ELSE pow(${x}, ${y}) END`,
  ),
  exp: ofDouble(Math.exp),
  expm1: ofDouble(Math.expm1),
  ln: logarithm(Math.log),
  log10: logarithm(Math.log10),
  log2: logarithm((x) => Math.log(x) / Math.LN2),
  log1p: logarithm(Math.log1p, -1),
  log: {
    takes: "double, double?",
    translate(call, ...args) {
      const compute = (first: number, second?: number): number | null => {
        if (first <= 0 || (second ?? 1) <= 0) return null;
        return second === undefined ? Math.log(first) : Math.log(second) / Math.log(first);
      };
      const difference = { spark: "takes the natural logarithm", duckdb: "that to base 10" };
      return {
        ...call.native({ name: "log", gives: DOUBLE, compute }, ...args),
        inDuckDb: args.length === 1 ? difference : undefined,
      };
    },
  },

  sin: ofAngle((x) => `sin(${x})`),
  cos: ofAngle((x) => `cos(${x})`),
  tan: ofAngle((x) => `tan(${x})`),
  csc: ofAngle((x) => `1 / sin(${x})`),
  sec: ofAngle((x) => `1 / cos(${x})`),
  cot: ofAngle((x) => `1 / tan(${x})`),
  asin: ofDouble(Math.asin),
  acos: ofDouble(Math.acos),
  atan: ofDouble(Math.atan),
  atan2: nativeFunction("double, double", DOUBLE, angleOf),
  sinh: ofDouble(Math.sinh),
  cosh: ofDouble(Math.cosh),
  tanh: ofDouble(Math.tanh),
  asinh: ofDouble((x) => (x < -GREATEST_ROOT ? -inverseHyperbolic(-x, 1) : inverseHyperbolic(x, 1))),
  acosh: ofDouble((x) => (x < 1 ? NaN : inverseHyperbolic(x, -1))),
  atanh: ofDouble((x) => 0.5 * (Math.log1p(x) - Math.log1p(-x))),
  degrees: sqlFunction("double", DOUBLE, (x) => `${x} * ${180 / Math.PI}e0`),
  radians: sqlFunction("double", DOUBLE, (x) => `${x} * ${Math.PI / 180}e0`),

  isnan: sqlFunction("double|float", BOOLEAN, (x) => `coalesce(isnan(${x}), false)`),
  nanvl: {
    takes: "double|float, double|float",
    isLazy: true,
    coerce: (_, value, other) =>
      value.type.kind === "float" && ["float", "void"].includes(other.type.kind)
        ? [value.type, value.type]
        : [DOUBLE, DOUBLE],
    translate: (_, value, other) =>
      bindAll([value], ([{ sql } = value]) =>
        typed(`CASE WHEN isnan(${sql}) THEN ${other.sql} ELSE ${sql} END`, value.type),
      ),
  },
  greatest: extreme(">"),
  least: extreme("<"),
  "rand, random": randomly("random()"),
  randn: randomly("sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())"),
};
