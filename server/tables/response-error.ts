import { ResponseError } from "vscode-jsonrpc";
import { asTableError } from "../../format/errors";
import type { ErrorData } from "../protocol";

/** The language server protocol's code for a valid request that could not be carried out. */
export const REQUEST_FAILED = -32803;

export function toResponseError(error: unknown): ResponseError<ErrorData> {
  const { message, code, remedy, offer } = asTableError(error);
  return new ResponseError(REQUEST_FAILED, message, { code, remedy, offer });
}
