// The arguments of a CALL, by position or by name.
import { invalid, unsupported } from "../../base/errors";
import type { Operation } from "../../model/operation";
import type { Cursor } from "../cursor";
import { readPlainValue } from "./definitions";

type Pairs = readonly (readonly [string, string])[];

interface Argument {
  readonly text?: string;
  readonly list?: readonly string[];
  readonly pairs?: Pairs;
}

export interface Arguments {
  readonly text: (name: string) => string | undefined;
  readonly requiredText: (name: string) => string;
  readonly flag: (name: string) => boolean | undefined;
  readonly wholeNumber: (name: string, least: number) => number | undefined;
  readonly list: (name: string) => readonly string[] | undefined;
  readonly pairs: (name: string) => Pairs | undefined;
  /** Throws if one of these is given. They are Spark's arguments that Lakescope lacks, and cannot safely ignore. */
  readonly refuse: (...names: readonly string[]) => void;
}

export interface Procedure {
  /** In positional order. `table` comes first, unless it is listed. */
  readonly parameters: readonly string[];
  readonly build: (given: Arguments) => Operation;
}

export function snapshotId(text: string): string {
  if (/^-?\d+$/.test(text)) return text;
  throw invalid(`${text} is not a snapshot id.`, "SELECT * FROM t.snapshots lists them.");
}

function readText(cursor: Cursor): string {
  if (cursor.accept("TIMESTAMP", "TIMESTAMPTZ")) return cursor.string();
  if (cursor.peek()?.kind === "number") return cursor.integer();
  // As in Spark, literals side by side are one text. DuckDB's lexer gives the R of a raw one apart.
  let text = readPlainValue(cursor);
  while (cursor.accept("R") || cursor.peek()?.kind === "string") text += cursor.string();
  return text;
}

function readArgument(cursor: Cursor): Argument | undefined {
  if (cursor.accept("NULL")) return undefined;
  if (cursor.accept("ARRAY")) return { list: cursor.enclosedList(readText) };
  if (!cursor.accept("MAP")) return { text: readText(cursor) };
  const pairs = cursor.enclosedList(() => {
    const key = readPlainValue(cursor);
    cursor.expect(",");
    return [key, readPlainValue(cursor)] as const;
  });
  return { pairs };
}

export function readArguments(cursor: Cursor, procedure: string, parameters: readonly string[]): Arguments {
  const usage = `Its arguments are ${parameters.join(", ")}.`;
  const given = new Map<string, Argument | undefined>();
  cursor.enclosedList(() => {
    const isNamed = cursor.peek(1)?.text === "=>";
    const name = isNamed ? cursor.name().toLowerCase() : parameters[given.size];
    if (isNamed) cursor.expect("=>");
    if (name === undefined) throw invalid(`${procedure} was given too many arguments.`, usage);
    if (!parameters.includes(name)) throw invalid(`${procedure} has no argument named ${name}.`, usage);
    if (given.has(name)) throw invalid(`${procedure} was given ${name} twice.`, usage);
    given.set(name, readArgument(cursor));
  });

  function shaped<Shape extends keyof Argument>(shape: Shape, problem: string, remedy: string) {
    return (name: string): Argument[Shape] | undefined => {
      const value = given.get(name);
      if (value !== undefined && !(shape in value)) throw invalid(`${name} ${problem}.`, remedy);
      return value?.[shape];
    };
  }
  const text = shaped("text", "cannot be a map or an array", usage);
  return {
    text,
    list: shaped("list", "must be an array", "Write it as array(1, 2)."),
    pairs: shaped("pairs", "must be a map", "Write it as map('name', 'value')."),
    requiredText(name) {
      const value = text(name);
      if (value === undefined) throw invalid(`${procedure} needs the argument ${name}.`, usage);
      return value;
    },
    flag(name) {
      const value = text(name);
      if (value === undefined || value === "true" || value === "false") return value && value === "true";
      throw invalid(`${name} cannot be ${value}.`, "Write true or false.");
    },
    wholeNumber(name, least) {
      const value = text(name);
      if (value === undefined) return undefined;
      if (/^\d{1,9}$/.test(value) && Number(value) >= least) return Number(value);
      throw invalid(`${name} cannot be ${value}.`, `Give a whole number, ${least} or more.`);
    },
    refuse(...names) {
      const name = names.find((each) => given.get(each) !== undefined);
      if (name !== undefined)
        throw unsupported(`Lakescope's ${procedure} does not take ${name}.`, "Leave it out.");
    },
  };
}
