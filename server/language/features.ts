import type { ServerCapabilities } from "vscode-languageserver/node";
import type { LanguageContext } from "./context";

/** Registers the features that make a document readable, and returns what to tell the editor of them. */
export const registerFeatures: (context: LanguageContext) => ServerCapabilities = () => ({});
