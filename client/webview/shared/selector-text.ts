import type { VersionSelector } from "../../../server/protocol";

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
