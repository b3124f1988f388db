// The editor draws markup in some of its messages. Both sides send those, and a table's text must stay text in them.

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
