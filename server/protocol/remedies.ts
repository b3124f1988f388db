// How a remedy names a command. The webview imports this file directly, as it does plain-text.ts.
export { refusalOf } from "../../format/base/errors";
export * from "../../format/base/remedy-actions";
