import type { ServerCapabilities } from "vscode-languageserver/node";
import { registerComparison } from "./comparison";
import { registerCompletion } from "./completion";
import type { LanguageContext } from "./context";
import { registerFolding } from "./folding";
import { registerFormatting } from "./formatting";
import { registerHints } from "./hints";
import { registerHover } from "./annotations";
import { registerLenses } from "./lenses";
import { registerLinks } from "./links";
import { registerNavigation } from "./navigation";
import { registerOutline } from "./structure";

const FEATURES = [
  registerHover,
  registerHints,
  registerOutline,
  registerFolding,
  registerFormatting,
  registerNavigation,
  registerLinks,
  registerCompletion,
  registerLenses,
  registerComparison,
];

/** Registers the features that make a document readable, and returns what to tell the editor of them. */
export function registerFeatures(context: LanguageContext): ServerCapabilities {
  return FEATURES.reduce<ServerCapabilities>((all, register) => ({ ...all, ...register(context) }), {});
}
