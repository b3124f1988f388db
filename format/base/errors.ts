import type { EditorRemedy, RemedyAction } from "./remedy-actions";

export type ErrorCode =
  /** The table, file, column or version that was asked for does not exist. */
  | "not-found"
  /** A file exists but does not follow its format. */
  | "corrupt"
  /** Valid, but beyond what Lakescope can read or write. */
  | "unsupported"
  /** A statement or an argument is malformed, or asks for an illegal change. */
  | "invalid"
  /** The table may be read here but not changed. */
  | "read-only"
  /** Other writers changed what a plan relied on. */
  | "stale"
  /** Storage refused or failed. */
  | "io"
  /** A write failed in a way that leaves open whether it took effect. */
  | "uncertain"
  | "cancelled"
  | "internal";

/** One answer to a `FileQuestion`, with a sample of how the file would then be read. */
export interface FileChoice {
  readonly value: string;
  readonly label: string;
  readonly sample: string;
  /** The statement, or the operation's source, with this answer in it. The server adds it. */
  readonly sql?: string;
}

/** An ambiguity in an imported file, which one of its read options can settle. */
interface FileQuestion {
  readonly title: string;
  /** As the statement spells it. */
  readonly file: string;
  readonly option: string;
  readonly choices: readonly FileChoice[];
}

/** A remedy that an editor can offer to carry out. `offerOf` makes one. Each operation still gets its own preview. */
export interface Offer<Operation = unknown> {
  readonly title: string;
  readonly operations: readonly Operation[];
}

/** Why something cannot be done, and what to do instead. Both are whole sentences. */
export interface Refusal {
  readonly message: string;
  readonly remedy: string;
  /** The editor's command that carries the remedy out, which is shown as a button. */
  readonly action?: RemedyAction;
  /** What the editor says in place of `remedy`, which may name a statement or a flag where a button does the job. */
  readonly editorRemedy?: string;
  /** True when the change is legal and only Lakescope cannot write it, so that Spark can be offered instead. */
  readonly isLimit?: boolean;
  /** True when credentials are missing or refused. Retrying unasked could lock an account, or keep prompting for a sign-in. */
  readonly isDenial?: boolean;
  readonly offer?: Offer;
  /** Another way than `offer` to the same end, such as one that needs no upgrade. */
  readonly alternative?: Offer;
  /** The connection setting that would allow it. */
  readonly unlock?: { readonly connection: string; readonly setting: "writable" | "conditionalPuts" };
  readonly question?: FileQuestion;
}

/** A refusal's own fields, as plain data. Spreading an error would leave out its message. */
export function refusalOf(refusal: Refusal): Refusal {
  const { message, remedy, action, editorRemedy, offer, alternative, unlock, isLimit, isDenial, question } =
    refusal;
  return { message, remedy, action, editorRemedy, offer, alternative, unlock, isLimit, isDenial, question };
}

/** Code branches on `code`; people read `message` and `remedy`. */
export class TableError extends Error implements Refusal {
  override readonly name = "TableError";
  readonly code: ErrorCode;
  readonly remedy: string;
  readonly action: Refusal["action"];
  readonly editorRemedy: Refusal["editorRemedy"];
  readonly offer: Refusal["offer"];
  readonly alternative: Refusal["alternative"];
  readonly unlock: Refusal["unlock"];
  readonly isLimit: Refusal["isLimit"];
  readonly isDenial: Refusal["isDenial"];
  readonly question: Refusal["question"];
  /** The file that is missing or corrupt. If it turns out to be a table's, a repair is offered. */
  readonly damagedFile: string | undefined;

  constructor(details: Refusal & { code: ErrorCode; cause?: unknown; damagedFile?: string }) {
    super(details.message, { cause: details.cause });
    this.code = details.code;
    this.remedy = details.remedy;
    this.action = details.action;
    this.editorRemedy = details.editorRemedy;
    this.offer = details.offer;
    this.alternative = details.alternative;
    this.unlock = details.unlock;
    this.isLimit = details.isLimit;
    this.isDenial = details.isDenial;
    this.question = details.question;
    this.damagedFile = details.damagedFile;
  }
}

/** The same failure, with some of its fields changed. */
export function amended(error: TableError, changes: Partial<Refusal>): TableError {
  const { code, damagedFile } = error;
  return new TableError({ ...refusalOf(error), code, damagedFile, cause: error, ...changes });
}

/** Made by `pastLimit`. Its code is not `corrupt`, because the file may be valid, and a repair must not discard it. */
export class LimitError extends TableError {
  constructor(
    readonly excess: string,
    remedy: string,
    readonly subject?: string,
  ) {
    super({ code: "unsupported", message: `${subject ?? "The input"} ${excess}.`, remedy });
  }
}

/** For SQL that overflows a parser. The limit on brackets misses it, as a chain of operators nests without any. */
export function tooDeep(subject?: string): LimitError {
  return new LimitError(
    "is nested too deeply for Lakescope",
    "Simplify it, or split it into parts.",
    subject,
  );
}

export function invalid(message: string, remedy: string, editor?: EditorRemedy): TableError {
  return new TableError({ code: "invalid", message, remedy, ...editor });
}

export function unsupported(message: string, remedy: string, editor?: EditorRemedy): TableError {
  return new TableError({ code: "unsupported", message, remedy, ...editor });
}

export function notFound(message: string, remedy: string, editor?: EditorRemedy): TableError {
  return new TableError({ code: "not-found", message, remedy, ...editor });
}

export function ioError(message: string, remedy: string, cause?: unknown): TableError {
  return new TableError({ code: "io", message, remedy, cause });
}

export function denial(message: string, remedy: string): TableError {
  return new TableError({ code: "io", message, remedy, isDenial: true });
}

export function throwIfRefused(refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
}

export function corrupt(location: string, problem: string, cause?: unknown): TableError {
  return new TableError({
    code: "corrupt",
    message: `${location} is damaged: ${problem.replace(/\.$/, "")}.`,
    remedy: "Restore the file from a backup, or read an earlier version of the table.",
    damagedFile: location,
    cause,
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Thrown by a decoder whose input does not follow the format. Only this error marks a file as damaged, so that a bug
 * in Lakescope or its runtime cannot make Repair discard a good commit.
 */
export class DecodeError extends Error {}

/** For a value that a file must have. Throws a `DecodeError` if it is missing. */
export function mandatory<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new DecodeError(`${what} is missing`);
  return value;
}

/** Libraries reject input with a SyntaxError or a plain Error. Buffers refuse a read past their end. */
function isRejection(error: unknown): error is Error {
  if (error instanceof SyntaxError) return true;
  if (error instanceof RangeError) return /bounds|out of range/.test(error.message);
  if (!(error instanceof Error) || error.constructor !== Error) return false;
  // A code that is text comes from Node or the system. Only these of zlib's are about the input.
  const { code } = error as { code?: unknown };
  return typeof code !== "string" || /^Z_(DATA|BUF|NEED)/.test(code);
}

/** Runs a library's decoder, or code that relies on a buffer's bounds checks. Bad input becomes a `DecodeError`. */
export function runDecoder<T>(decode: () => T, message?: string): T {
  try {
    return decode();
  } catch (error) {
    throw isRejection(error) ? new DecodeError(message ?? error.message, { cause: error }) : error;
  }
}

/** The message of a `DecodeError`. Any other error is rethrown: a file that is only too large is not damaged. */
export function problemOf(error: unknown, location?: string): string {
  if (error instanceof DecodeError) return error.message;
  if (error instanceof LimitError)
    throw new LimitError(error.excess, error.remedy, error.subject ?? location);
  throw error;
}

/** Runs a decoder, and turns a `DecodeError` into a `corrupt` error that names the file. */
export function decoding<T>(location: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw corrupt(location, problemOf(error, location), error);
  }
}

/** Returns undefined for malformed or unsupported input. For callers that leave reporting it to other code. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DecodeError || error instanceof TableError) return undefined;
    throw error;
  }
}

/** Gives any thrown value a code and a remedy, so that a front end can show it. */
export function asTableError(error: unknown): TableError {
  if (error instanceof TableError) return error;
  if (error instanceof Error && error.name === "AbortError") {
    return new TableError({ code: "cancelled", message: "Cancelled.", remedy: "Nothing was changed." });
  }
  if (error instanceof RangeError && error.message.includes("call stack")) return tooDeep();
  return new TableError({
    code: "internal",
    message: `Unexpected failure: ${messageOf(error)}`,
    remedy: "This is a fault in Lakescope. Please report it, with the steps that led to it.",
    cause: error,
  });
}

/** Asserts that a value exists. A failure is a bug in Lakescope, not damage in a file. */
export function present<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`${what} is missing`);
  return value;
}
