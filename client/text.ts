// Wording that the extension and its webviews share.
import type { VersionSelector } from "../server/protocol";

export function countText(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function selectorText(at: VersionSelector | undefined, versionNoun: string): string {
  switch (at?.kind) {
    case undefined:
      return "Current";
    case "version":
      return `${versionNoun} ${at.id}`;
    case "ref":
      return at.name;
    case "timestamp":
      return `As of ${at.timestamp}`;
  }
}

/** Notifications and input boxes turn `[label](command:…)` into a link, which a table's text must not do. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Quick picks draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}
