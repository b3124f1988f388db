import type { CancellationToken, ServerCapabilities } from "vscode-languageserver/node";
import { remoteScheme } from "../../../format/storage/location";
import { comparisonRequest } from "../../protocol";
import { toResponseError } from "../ipc/response-error";
import { comparisonOf, comparisonSchema } from "../../service/comparison";
import { registerCompletion } from "./completion";
import type { LanguageContext } from "./context";
import { registerFormatting } from "./formatting";
import { registerAnnotations } from "./annotations";
import { registerLenses } from "./lenses";
import { registerNavigation } from "./navigation";
import { registerStructure } from "./structure";

function registerComparison({ connection, storage, send }: LanguageContext): ServerCapabilities {
  connection.onRequest(comparisonRequest.method, (params: unknown, token: CancellationToken) => {
    const { location = "", table } = comparisonSchema.safeParse(params).data ?? {};
    // Only the table process has connections.
    return table !== undefined && remoteScheme(location) !== undefined
      ? send(comparisonRequest.method, params, token)
      : comparisonOf(storage, params).catch(toResponseError);
  });
  return {};
}

const FEATURES = [
  registerAnnotations,
  registerStructure,
  registerFormatting,
  registerNavigation,
  registerCompletion,
  registerLenses,
  registerComparison,
];

/** Registers the features that help to read a document, and returns the server's capabilities for them. */
export function registerFeatures(context: LanguageContext): ServerCapabilities {
  return FEATURES.reduce<ServerCapabilities>((all, register) => ({ ...all, ...register(context) }), {});
}
