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

/** One answer to a `FileQuestion`, beside what the file would then give. */
export interface FileChoice {
  readonly value: string;
  readonly label: string;
  readonly sample: string;
  /** The statement, or the operation's source, with this answer in it. The server adds it. */
  readonly sql?: string;
}

/** What a file leaves in doubt, and an option of it can settle. */
export interface FileQuestion {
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
  /** True when the only obstacle is what Lakescope can write, so that Spark may be asked instead. */
  readonly isLimit?: boolean;
  readonly offer?: Offer;
  /** The setting of a connection that would lift it. */
  readonly unlock?: { readonly connection: string; readonly setting: "writable" | "conditionalPuts" };
  readonly question?: FileQuestion;
}

/** Code branches on `code`; people read `message` and `remedy`. */
export class TableError extends Error implements Refusal {
  override readonly name = "TableError";
  readonly code: ErrorCode;
  readonly remedy: string;
  readonly offer: Refusal["offer"];
  readonly unlock: Refusal["unlock"];
  readonly isLimit: Refusal["isLimit"];
  readonly question: Refusal["question"];

  constructor(details: Refusal & { code: ErrorCode; cause?: unknown }) {
    super(details.message, { cause: details.cause });
    this.code = details.code;
    this.remedy = details.remedy;
    this.offer = details.offer;
    this.unlock = details.unlock;
    this.isLimit = details.isLimit;
    this.question = details.question;
  }
}

/** Made by `pastLimit`. It is not `corrupt`, because the file may be sound, and a repair must not give it up. */
export class LimitError extends TableError {
  constructor(
    readonly excess: string,
    remedy: string,
    readonly subject?: string,
  ) {
    super({ code: "unsupported", message: `${subject ?? "The input"} ${excess}.`, remedy });
  }
}

/** Brackets are counted as SQL is read, but a chain of operators nests without them, until a parser gives up. */
export function tooDeep(subject?: string): LimitError {
  return new LimitError(
    "is nested too deeply for Lakescope",
    "Simplify it, or split it into parts.",
    subject,
  );
}

/** For code that goes on past a file that it cannot decode: one that is only too large must not pass for damaged. */
export function rethrowLimit(error: unknown, location?: string): void {
  if (error instanceof LimitError)
    throw new LimitError(error.excess, error.remedy, error.subject ?? location);
}

export function invalid(message: string, remedy: string): TableError {
  return new TableError({ code: "invalid", message, remedy });
}

export function unsupported(message: string, remedy: string): TableError {
  return new TableError({ code: "unsupported", message, remedy });
}

export function notFound(message: string, remedy: string): TableError {
  return new TableError({ code: "not-found", message, remedy });
}

export function corrupt(location: string, problem: string, cause?: unknown): TableError {
  return new TableError({
    code: "corrupt",
    message: `${location} is damaged: ${problem.replace(/\.$/, "")}.`,
    remedy: "Restore the file from a backup, or read an earlier version of the table.",
    cause,
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * A decoder's verdict that its input does not follow the format. No other error says that a file is damaged: a fault
 * in this program or its runtime must not make Repair give up a good commit.
 */
export class DecodeError extends Error {}

/** For a value that the format requires of a file. */
export function stated<T>(value: T | undefined | null, what: string): T {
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

/** Runs a library's decoder, or a loop that leaves bounds to its buffer, and makes a rejection a `DecodeError`. */
export function rejecting<T>(decode: () => T, message?: string): T {
  try {
    return decode();
  } catch (error) {
    throw isRejection(error) ? new DecodeError(message ?? error.message, { cause: error }) : error;
  }
}

/** What a decoder found wrong with the file. Any other error is thrown again. */
export function problemOf(error: unknown, location?: string): string {
  if (error instanceof DecodeError) return error.message;
  rethrowLimit(error, location);
  throw error;
}

/** Runs a decoder, and blames the file for what it rejects. */
export function decoding<T>(location: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw corrupt(location, problemOf(error, location), error);
  }
}

/** Undefined for input that is rejected or refused, where something else reports that. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DecodeError || error instanceof TableError) return undefined;
    throw error;
  }
}

/** Gives any thrown value a code and a remedy, for the layers that face people. */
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

/** For lookups that the code around them has already made safe. */
export function present<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`${what} is missing`);
  return value;
}
