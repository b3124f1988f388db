// The options of Iceberg's changelog, as in `t.changes WITH ('start-snapshot-id' = '123')`.
import { invalid } from "../base/errors";
import type { ChangelogOptions } from "../model/version";
import { type Token, isToken, splitTokens } from "./tokens";

const SNAPSHOT_ID = { pattern: /^-?\d{1,19}$/, expected: "a snapshot id" };
const MILLISECONDS = { pattern: /^-?\d{1,15}$/, expected: "milliseconds since 1970" };

/** The first four are Spark's. The others carry the arguments of create_changelog_view. */
const ALLOWED = new Map([
  ["start-snapshot-id", SNAPSHOT_ID],
  ["end-snapshot-id", SNAPSHOT_ID],
  ["start-timestamp", MILLISECONDS],
  ["end-timestamp", MILLISECONDS],
  ["carry-overs", { pattern: /^(keep|remove|net)$/, expected: "keep, remove or net" }],
  ["update-key", { pattern: /^/, expected: "columns" }],
]);

export function changelogOptions(pairs: readonly (readonly [string, string])[]): ChangelogOptions {
  const given = new Map(pairs.map(([name, value]) => [name.toLowerCase(), value]));
  for (const [name, value] of given) {
    const option = ALLOWED.get(name);
    if (option === undefined)
      throw invalid(
        `A changelog has no option ${name}.`,
        `Its options are ${[...ALLOWED.keys()].join(", ")}.`,
      );
    if (!option.pattern.test(value))
      throw invalid(`The option ${name} cannot be '${value}'.`, `Give ${option.expected}.`);
  }
  const [[startId, startMs], [endId, endMs]] = [boundOf(given, "start"), boundOf(given, "end")];
  if (startMs !== undefined && endMs !== undefined && startMs >= endMs)
    throw invalid("start-timestamp is not before end-timestamp.", "Give an earlier start, or a later end.");
  const updateKey = given
    .get("update-key")
    ?.split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  const carryOvers = (["keep", "remove", "net"] as const).find((each) => each === given.get("carry-overs"));
  if (updateKey !== undefined && (carryOvers ?? "remove") !== "remove")
    throw invalid(
      `Updates cannot be computed together with ${carryOvers === "net" ? "net changes" : "carry-overs"}.`,
      "Ask for only one of the two.",
    );
  return { startId, endId, startMs, endMs, updateKey, carryOvers: updateKey ? "remove" : carryOvers };
}

function boundOf(
  given: ReadonlyMap<string, string>,
  end: string,
): [id: string | undefined, ms: number | undefined] {
  const [id, ms] = [given.get(`${end}-snapshot-id`), given.get(`${end}-timestamp`)];
  if (id !== undefined && ms !== undefined)
    throw invalid(`Both ${end}-snapshot-id and ${end}-timestamp are given.`, "Leave one of them out.");
  return [id && String(BigInt(id)), ms === undefined ? undefined : Number(ms)];
}

/** `tokens` are those between the brackets. */
export function readChangelogOptions(tokens: readonly Token[]): ChangelogOptions {
  const pairs = splitTokens(tokens, ",").map(([name, ...rest]) => {
    const [value, extra] = isToken(rest[0], "=") ? rest.slice(1) : rest;
    if (name !== undefined && value !== undefined && extra === undefined)
      return [name.value, value.value] as const;
    throw invalid(
      "An option of the changelog is not a name and a value.",
      "Write it as in WITH ('start-snapshot-id' = '123').",
    );
  });
  return changelogOptions(pairs);
}
