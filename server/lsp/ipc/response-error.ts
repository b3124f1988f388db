import { ResponseError } from "vscode-jsonrpc";
import { asTableError } from "../../../format/base/errors";
import type { ErrorData } from "../../protocol";
import { concealed } from "../../connections/concealing";

/** The language server protocol's code for a valid request that could not be carried out. */
export const REQUEST_FAILED = -32803;

export function toResponseError(error: unknown): ResponseError<ErrorData> {
  const { message, code, remedy, offer, unlock, isLimit, question } = asTableError(error);
  const data = { code, remedy: concealed(remedy), offer, unlock, isLimit, question };
  return new ResponseError(REQUEST_FAILED, concealed(message), data);
}
