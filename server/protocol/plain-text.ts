// Text for people, which the server and the client both write: the display helpers, and escapes that keep the
// editor from reading a table's text as markup. The webview imports this file directly, since the index would bring
// the JSON-RPC library into its bundle.
export * from "../../format/base/display";
export * from "../../format/features/profile/text";
export * from "../../format/model/cell-text";
export { pairingText } from "../../format/common/diff/pairing-text";

/** Notifications and input boxes turn `[label](command:…)` into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Quick picks and the status bar draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** Progress in the status bar opens as a notification when it is clicked. */
export function withoutMarkup(text: string): string {
  return withoutIcons(withoutLinks(text));
}
