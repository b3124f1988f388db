// How a remedy names a command or the manual. The webview imports this file directly, as it does plain-text.ts.
export { refusalOf } from "../../format/base/errors";
export * from "../../format/base/manual";
export * from "../../format/base/remedy-actions";
