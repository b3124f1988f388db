import type { ServerCapabilities } from "vscode-languageserver/node";
import { registerComparison } from "./comparison";
import { registerCompletion } from "./completion";
import type { LanguageContext } from "./context";
import { registerFormatting } from "./formatting";
import { registerAnnotations } from "./annotations";
import { registerLenses } from "./lenses";
import { registerNavigation } from "./navigation";
import { registerStructure } from "./structure";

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
