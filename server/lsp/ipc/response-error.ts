import { ResponseError } from "vscode-jsonrpc";
import { asTableError, refusalOf } from "../../../format/base/errors";
import type { ErrorData } from "../../protocol";
import { concealed } from "../../connections/concealing";

/** The language server protocol's code for a valid request that could not be carried out. */
export const REQUEST_FAILED = -32803;

export function toResponseError(error: unknown): ResponseError<ErrorData> {
  const failure = asTableError(error);
  const { message, remedy, editorRemedy, ...rest } = refusalOf(failure);
  const remedies = { remedy: concealed(remedy), editorRemedy: editorRemedy && concealed(editorRemedy) };
  const data = { ...rest, ...remedies, code: failure.code };
  return new ResponseError(REQUEST_FAILED, concealed(message), data);
}
