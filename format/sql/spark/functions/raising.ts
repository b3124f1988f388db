// The functions with which a statement fails itself.
import { failure } from "../../duckdb/sql-text";
import { untranslated } from "../values/errors";
import { type Typed, literalOf, typed } from "../values/typed";
import { VOID } from "../values/types";
import type { Functions } from "./definition";

function raised({ name }: { name: string }, message: Typed): string {
  return failure(`coalesce(${message.sql}, 'null')`, {
    remedy: `The statement's own ${name} raised this. Correct the rows or the statement.`,
    code: "invalid",
  });
}

export const RAISING: Functions = {
  raise_error: {
    takes: "string, map?",
    translate(call, message, parameters?: Typed) {
      if (parameters !== undefined) throw untranslated("raise_error with one of Spark's error classes");
      return typed(raised(call, message), VOID);
    },
  },
  assert_true: {
    takes: "boolean, string?",
    isLazy: true,
    translate: (call, condition, message = literalOf("The condition of assert_true is not true.")) =>
      typed(`CASE WHEN ${condition.sql} THEN NULL ELSE ${raised(call, message)} END`, VOID, "same"),
  },
};
