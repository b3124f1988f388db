// Cells in Lakescope's JSON form, as SQL that both Spark and Lakescope accept, and as a model of filters.
import { parseType } from "../../../format/sql/types";

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

export const quotedName = (name) => `\`${name.replaceAll("`", "``")}\``;

function typedLiteral(type, cell) {
  if (cell === null) return "NULL";
  switch (type.kind) {
    case "struct":
      return `named_struct(${type.fields.map((field) => `${quoted(field.name)}, ${typedLiteral(field.type, cell[field.name])}`).join(", ")})`;
    case "list":
      return `array(${cell.map((item) => typedLiteral(type.element.type, item)).join(", ")})`;
    case "map":
      return `map(${cell.map(({ key, value }) => `${typedLiteral(type.key.type, key)}, ${typedLiteral(type.value.type, value)}`).join(", ")})`;
    case "boolean":
    case "byte":
    case "short":
    case "int":
    case "long":
      return String(cell);
    case "float":
    case "double":
      return `CAST('${Object.is(cell, -0) ? "-0.0" : cell}' AS ${type.kind})`;
    case "decimal":
      return `CAST('${cell}' AS DECIMAL(${type.precision}, ${type.scale}))`;
    case "binary":
    case "fixed":
      return `X'${cell}'`;
    case "date":
    case "time":
      return `${type.kind} '${cell}'`;
    case "timestamp":
      return `TIMESTAMP_NTZ '${cell}'`;
    case "timestamptz":
      return `TIMESTAMP '${cell}'`;
    default:
      return quoted(cell);
  }
}

export const literal = (type, cell) => typedLiteral(parseType(type), cell);

/** `columns` maps each name to its type, which may end in NOT NULL. */
export const definitions = (columns) =>
  Object.entries(columns)
    .map(([name, type]) => `${quotedName(name)} ${type}`)
    .join(", ");

export const bareType = (type) => type.replace(/ NOT NULL$/, "");

export function insertInto(columns, rows) {
  const tuple = (row) => Object.entries(columns).map(([name, type]) => literal(bareType(type), row[name]));
  return `INSERT INTO t VALUES ${rows.map((row) => `(${tuple(row).join(", ")})`).join(", ")}`;
}

/** A test of one column, or of a path into structs. `operator` is a comparison, IS NULL or IS NOT NULL. */
export function where(column, type, operator, value?) {
  const path = [column].flat();
  const operand = value === undefined ? "" : ` ${literal(type, value)}`;
  return { path, type, operator, value, sql: `${path.map(quotedName).join(".")} ${operator}${operand}` };
}

/** As in SQL, -0 equals 0 and NaN is above all. Hex and ISO 8601 sort as their text does. */
function compare(type, left, right) {
  const { kind } = parseType(type);
  if (["byte", "short", "int", "long", "decimal"].includes(kind)) {
    const [first, second] = [left, right].map((cell) => BigInt(String(cell).replace(".", "")));
    return Math.sign(Number(first - second));
  }
  if (kind !== "float" && kind !== "double")
    return Buffer.compare(Buffer.from(String(left)), Buffer.from(String(right)));
  if (left === "NaN" || right === "NaN") return Number(left === "NaN") - Number(right === "NaN");
  return Number(left) < Number(right) ? -1 : Number(Number(left) > Number(right));
}

const ORDERS = { "=": [0], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

export function matches({ path, type, operator, value }, row) {
  const cell = path.reduce((parent, name) => parent?.[name] ?? null, row);
  if (value === undefined) return (cell === null) === (operator === "IS NULL");
  return cell !== null && ORDERS[operator].includes(compare(type, cell, value));
}

export const recordsOf = ({ columns, rows }) =>
  rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));

/** Rows as sorted lines, so that the order of columns and members counts and the order of rows does not. */
export const linesOf = (records) =>
  records
    .map((record) => JSON.stringify(record, (_, cell) => (Object.is(cell, -0) ? "<negative zero>" : cell)))
    .sort();
