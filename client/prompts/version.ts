import { versionsRequest, type TableEntry, type VersionSelector } from "../../server/protocol";
import { cancelled } from "../base/failure";
import { FORMATS } from "../base/formats";
import type { Server } from "../base/server";
import type { ListedVersion } from "../tables/versions";
import { ask, pick, type Choice } from "./ask";
import { checkingRead } from "./sql";

const PAGE_SIZE = 200;

type Answer = VersionSelector | "current" | "timestamp" | "older";

/** Resolves to undefined for the current version, which only `offer: "all"` includes. */
export async function pickVersion(
  server: Server,
  table: TableEntry,
  title: string,
  offer: "all" | "past" | "commits" = "all",
): Promise<VersionSelector | undefined> {
  for (let offset = 0; ; offset += PAGE_SIZE) {
    const page = await server.request(versionsRequest, { table: table.location, offset, limit: PAGE_SIZE });
    const currentId = page.items.find(({ isCurrent }) => isCurrent)?.id;
    const isOffered = (id: string): boolean => offer !== "past" || id !== currentId;

    const choices: Choice<Answer>[] = [];
    if (offer === "all") choices.push({ value: "current", label: "Current", icon: "check" });
    if (offer !== "commits") choices.push({ value: "timestamp", label: "As of a Time…", icon: "calendar" });
    const refs = offer === "commits" ? [] : page.refs.filter((ref) => isOffered(ref.versionId));
    for (const { name, type, versionId } of refs) {
      choices.push({
        value: { kind: "ref", name },
        label: name,
        description: `${type} at ${versionId}`,
        icon: type === "tag" ? "tag" : "git-branch",
        section: "Branches and Tags",
      });
    }
    choices.push(...page.items.filter(({ id }) => isOffered(id)).map((item) => versionChoice(item, table)));
    if (offset + PAGE_SIZE < page.total) choices.push({ value: "older", label: "Older…", icon: "ellipsis" });

    const answer = await pick({ title, prompt: `Choose a version of ${table.name}`, choices });
    if (answer === "current") return undefined;
    if (answer === "timestamp") return askTimestamp(server, table, title);
    if (answer !== "older") return answer;
  }
}

export async function pickPastVersion(
  server: Server,
  table: TableEntry,
  title: string,
  offer: "past" | "commits" = "past",
): Promise<VersionSelector> {
  const version = await pickVersion(server, table, title, offer);
  if (version === undefined) throw cancelled();
  return version;
}

/** Offers commits by their ids, and no ref or timestamp. */
export function pickCommit(server: Server, table: TableEntry, title: string): Promise<VersionSelector> {
  return pickPastVersion(server, table, title, "commits");
}

function versionChoice(version: ListedVersion, { format }: TableEntry): Choice<Answer> {
  const { versionNoun, numbersVersions } = FORMATS[format];
  const { id, operation, description, when, ago, isCurrent } = version;
  const [label, aside] = numbersVersions
    ? [`${versionNoun} ${id}: ${operation}`, ago]
    : [`${operation}, ${ago}`, id];
  return {
    value: { kind: "version", id },
    label,
    description: isCurrent ? `${aside} (current)` : aside,
    detail: `${when} · ${description}`,
    icon: "git-commit",
    section: `${versionNoun}s`,
  };
}

async function askTimestamp(server: Server, table: TableEntry, title: string): Promise<VersionSelector> {
  const timestamp = await ask({
    title,
    prompt: "The version that was current at this time, which is in UTC unless it gives a zone",
    value: new Date().toISOString().slice(0, 19).replace("T", " "),
    check: checkingRead({ server, table }, (text) => ({ at: { kind: "timestamp", timestamp: text.trim() } })),
  });
  return { kind: "timestamp", timestamp: timestamp.trim() };
}
