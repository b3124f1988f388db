// A CSV or JSON file that a statement names, and the questions about it that only its owner can answer.
import { type FileChoice, TableError } from "../../base/errors";
import type { Field } from "../../model/schema";
import { type FileOption, type FileOptions, optionsSql } from "../../sql/file-options";

export interface TextFile {
  /** As the statement spells it. */
  readonly given: string;
  readonly location: string;
  /** For messages. A whole path would push the row and the cause out of a notification. */
  readonly name: string;
  readonly options: FileOptions;
}

/** The columns of the table that a file's rows are for. */
export interface Destination {
  readonly fields: readonly Field[];
  /** Whether cells go straight into the columns of their names, with no query between. */
  readonly isDirect: boolean;
  /** The zone of the times that give none. */
  readonly timeZone?: string;
}

/** A file's rows, with every value checked. */
export interface FileRows {
  /** A query with the columns `c0, c1, …`. */
  readonly sql: string;
  /** In the file's order. */
  readonly fields: readonly Field[];
  readonly rowCount: number;
  /** The size of the file's text. */
  readonly sizeBytes: number;
}

interface Ambiguity {
  readonly message: string;
  /** The start of the remedy, which the option then follows, as in "Name its encoding". */
  readonly remedy: string;
  readonly option: FileOption;
  readonly example: string;
  /** The title of the button that opens the choices. */
  readonly title: string;
  readonly choices: readonly FileChoice[];
}

export function ambiguityError(
  file: TextFile,
  { message, remedy, option, example, ...question }: Ambiguity,
): TableError {
  return new TableError({
    code: "invalid",
    message,
    remedy: `${remedy}: '${file.name}' ${optionsSql({ ...file.options, [option]: example })}.`,
    question: question.choices.length === 0 ? undefined : { file: file.given, option, ...question },
  });
}
