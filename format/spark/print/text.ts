// Names, strings and types as Spark reads them.
import { type TableError, unsupported } from "../../base/errors";
import { type DataType, typeText } from "../../model/schema";
import { quoteIfNeeded } from "../../sql/tokens";
import { sizedTextOf } from "../../sql/types";

const TYPE_NAMES: Readonly<Partial<Record<DataType["kind"], string>>> = {
  boolean: "BOOLEAN",
  byte: "TINYINT",
  short: "SMALLINT",
  int: "INT",
  long: "BIGINT",
  float: "FLOAT",
  double: "DOUBLE",
  date: "DATE",
  timestamp: "TIMESTAMP_NTZ",
  timestamptz: "TIMESTAMP",
  string: "STRING",
  binary: "BINARY",
  variant: "VARIANT",
};

/** The error for a change that Spark SQL cannot express. */
export function notInSpark(what: string, remedy = "Apply the change here."): TableError {
  return unsupported(`Spark SQL has no ${what}.`, remedy);
}

/** The error for SQL that Spark might accept, but with a different meaning. */
export function untranslatable(what: string): TableError {
  return unsupported(`Lakescope does not translate ${what} to Spark SQL.`, "Write that part by hand.");
}

/** Spark reads a backslash as an escape, and fills in `${…}` even inside quotes. */
export function sparkText(text: string): string {
  const escaped = text
    .replace(/[\\']/g, "\\$&")
    .replace(/\p{Cc}|\$(?=\{)/gu, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `'${escaped}'`;
}

export function sparkName(name: string): string {
  if (name.includes("${")) throw untranslatable(`the name ${name}, which Spark would take for a variable,`);
  return quoteIfNeeded(name);
}

export function sparkPath(path: readonly string[]): string {
  return path.map(sparkName).join(".");
}

export function pathsSql(paths: readonly (readonly string[])[]): string {
  return paths.map(sparkPath).join(", ");
}

export function sparkType(type: DataType): string {
  if (type.kind === "decimal") return `DECIMAL(${type.precision}, ${type.scale})`;
  if (type.kind === "list" && !type.element.required) return `ARRAY<${sparkType(type.element.type)}>`;
  if (type.kind === "map" && !type.value.required)
    return `MAP<${sparkType(type.key.type)}, ${sparkType(type.value.type)}>`;
  if (type.kind === "struct") {
    const members = type.fields.map(({ name, type: inner, required, doc }) =>
      words(
        `${sparkName(name)}: ${sparkType(inner)}`,
        required && "NOT NULL",
        doc && `COMMENT ${sparkText(doc)}`,
      ),
    );
    return `STRUCT<${members.join(", ")}>`;
  }
  const name = sizedTextOf(type)?.toUpperCase() ?? TYPE_NAMES[type.kind];
  if (name === undefined) throw notInSpark(`type like ${typeText(type)}`);
  return name;
}

/** The parts that are present, with spaces between. */
export function words(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}
