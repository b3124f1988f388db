// Which engines can read a table, and which can append to it.
import { listText } from "../../base/display";
import { ACCESSES, type Access, type FeatureUse, featureTitle } from "../../model/feature-use";
import type { Table } from "../../model/table";
import type { FormatName } from "../../model/version";
import type { Work } from "../../model/work";
import { ENGINES, type Engine, type Source } from "./claims";
import { obstacleSentences } from "./reasons";

export interface Verdict {
  readonly answer: "yes" | "no" | "unknown";
  /** Whole sentences. It is empty for a yes with no conditions. */
  readonly reason: string;
  /** The ids of the features that stand in the way, or that no source covers. */
  readonly features: readonly string[];
  readonly sources: readonly Source[];
}

interface EngineVerdicts extends Readonly<Record<Access, Verdict>> {
  readonly name: string;
  readonly version: string;
}

export interface Compatibility {
  readonly format: FormatName;
  readonly features: readonly (Omit<FeatureUse, "isSpecialCase"> & { readonly title: string })[];
  readonly engines: readonly EngineVerdicts[];
  /** The verdicts' reasons as sentences, each said once for all the engines that share it. */
  readonly reasons: readonly string[];
}

export function verdictOf(
  { claims, format }: Engine,
  features: readonly FeatureUse[],
  access: Access,
): Verdict {
  const needed = features
    .filter(({ concerns }) => concerns.includes(access))
    .map((use) => ({
      use,
      claim: claims.find((claim) => claim.features.includes(use.id) && claim[access] !== undefined),
    }));
  const refused = needed.filter(({ claim }) => claim?.[access] === false);
  const uncovered = needed.filter(({ use, claim }) => claim === undefined && use.isSpecialCase !== true);
  const obstacles = refused.length > 0 ? refused : uncovered;
  const citedClaims = (obstacles.length > 0 ? obstacles : needed).flatMap(({ claim }) => claim ?? []);
  const evidence = {
    features: obstacles.map(({ use }) => use.id),
    sources: [...new Map(citedClaims.map(({ source }) => [source.address, source])).values()],
  };
  const titles = listText(evidence.features.map(featureTitle));
  const verb = access === "read" ? "read" : "write to";
  const origins = obstacles.flatMap(({ use }) => (use.id === "delta" ? [] : `${use.id}: ${use.detail}`));
  const caveat =
    format === "delta" && origins.length > 0
      ? ` The protocol asks for that whether or not the table uses it (${origins.join("; ")}).`
      : "";
  const action = `${verb} a table with ${titles}.${caveat}`;
  if (refused.length > 0) return { answer: "no", reason: `It cannot ${action}`, ...evidence };
  if (uncovered.length > 0)
    return { answer: "unknown", reason: `No source says whether it can ${action}`, ...evidence };
  const notes = citedClaims.flatMap(({ note, isNoteOnWriting }) =>
    access === "read" && isNoteOnWriting === true ? [] : (note ?? []),
  );
  return { answer: "yes", reason: [...new Set(notes)].join(" "), ...evidence };
}

function reasonsOf(format: FormatName, engines: readonly EngineVerdicts[]): string[] {
  const verdicts = engines.flatMap((engine) =>
    ACCESSES.map((access) => ({ engine: engine.name, access, ...engine[access] })),
  );
  const obstacles = verdicts.flatMap(({ engine, access, answer, features }) => {
    // If even the basic protocol is in doubt, so is every feature, and naming them adds nothing.
    const named = features.includes("delta") ? ["delta"] : features;
    return answer === "yes" ? [] : named.map((feature) => ({ engine, answer, access, feature }));
  });
  // The conditions on writing include those on reading.
  const conditions = engines.flatMap(({ name, read, write }) => {
    const reason = [write, read].find((verdict) => verdict.answer === "yes" && verdict.reason !== "")?.reason;
    return reason === undefined ? [] : [`${name}: ${reason}`];
  });
  const isByProtocol = format === "delta" && obstacles.some(({ feature }) => feature !== "delta");
  return [
    ...obstacleSentences(obstacles),
    ...conditions,
    ...(isByProtocol ? ["Engines go by what the protocol asks for, whether or not the table uses it."] : []),
  ];
}

export async function enginesFor(table: Table, work: Work): Promise<Compatibility> {
  const { format } = table;
  const features = await table.features(work);
  const engines = ENGINES.filter((engine) => engine.format === format).map((engine) => ({
    name: engine.name,
    version: engine.version,
    read: verdictOf(engine, features, "read"),
    write: verdictOf(engine, features, "write"),
  }));
  return {
    format,
    features: features.map(({ id, detail, concerns }) => ({ id, title: featureTitle(id), detail, concerns })),
    engines,
    reasons: reasonsOf(format, engines),
  };
}
