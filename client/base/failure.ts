import type { ErrorCode, ErrorData, Refusal } from "../../server/protocol";
import { citationIn, refusalOf, withoutCitations } from "../../server/protocol/remedies";

/** A failure as plain data, which a view can draw and a command can return. */
export interface Failure extends Refusal {
  readonly code: ErrorCode;
  /** The page of the manual that the remedy speaks of: `docs/sql.md#settings`. */
  readonly manual?: string;
}

/** The language server protocol's code for a request that was cancelled before it ran. */
const REQUEST_CANCELLED = -32800;

/** An error with the shape of a failed request, so that client and server refusals are handled alike. */
export function refused(code: ErrorCode, refusal: Omit<Failure, "code">): Error & { data: ErrorData } {
  const { message, ...rest } = refusalOf(refusal);
  return Object.assign(new Error(message), { data: { ...rest, code, manual: refusal.manual } });
}

export function invalid(message: string, remedy: string): Error {
  return refused("invalid", { message, remedy });
}

export function notFound(message: string, remedy: string): Error {
  return refused("not-found", { message, remedy });
}

export function unsupported(message: string, remedy: string): Error {
  return refused("unsupported", { message, remedy });
}

/** A button beside a failure's message. */
export interface Action {
  readonly title: string;
  readonly run: () => Promise<unknown>;
  /** It mends nothing by itself, as Try Again does not, and so comes after the remedy's button. */
  readonly isSecondary?: boolean;
}

export function withAction(failure: Failure, ...actions: readonly Action[]): Error {
  return Object.assign(refused(failure.code, failure), { actions });
}

export function actionsOf(error: unknown): readonly Action[] | undefined {
  return error instanceof Error ? (error as { actions?: readonly Action[] }).actions : undefined;
}

export function cancelled(): Error {
  return refused("cancelled", { message: "Cancelled.", remedy: "Nothing was changed." });
}

export function failureOf(error: unknown): Failure {
  const { message, code, data } = (error instanceof Error ? error : new Error(String(error))) as Error & {
    code?: unknown;
    data?: Partial<ErrorData & Failure> | null;
  };
  if (data?.code !== undefined) {
    const cited = data.editorRemedy ?? data.remedy ?? "";
    const [remedy, manual] = [withoutCitations(cited), data.manual ?? citationIn(cited)];
    return { ...refusalOf({ ...data, message, remedy, editorRemedy: undefined }), code: data.code, manual };
  }
  if (code === REQUEST_CANCELLED) return failureOf(cancelled());
  return {
    code: "internal",
    message: `Unexpected failure: ${message.replace(/\.$/, "")}.`,
    remedy: "The log may say more. Reload the window if it happens again.",
    action: { command: "showLog" },
  };
}
