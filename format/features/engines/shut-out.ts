// The engines that a change shuts out, by the features that the table has before and after it.
import { ACCESSES, type FeatureUse, featureTitle } from "../../model/feature-use";
import type { FormatName } from "../../model/version";
import { ENGINES, type Engine } from "./claims";
import { verdictOf } from "./engines";
import { type Obstacle, obstacleSentences } from "./reasons";

/** A claim about a main branch has no release to name. */
function releaseText({ name, version }: Engine): string {
  return [name, ...(/^[\d.]+/.exec(version) ?? [])].join(" ");
}

/** `was` is undefined for a new table, which no engine uses yet, so doubts about one are left unsaid. */
function newObstacles(
  format: FormatName,
  was: readonly FeatureUse[] | undefined,
  is: readonly FeatureUse[],
): Obstacle[] {
  return ENGINES.filter((engine) => engine.format === format).flatMap((engine) =>
    ACCESSES.flatMap((access) => {
      const before = was === undefined ? "unknown" : verdictOf(engine, was, access).answer;
      const { answer, features } = verdictOf(engine, is, access);
      if (answer === "yes" || answer === before || before === "no") return [];
      return features.map((feature) => ({ engine: releaseText(engine), answer, access, feature }));
    }),
  );
}

/** What an engine that keeps its access needs for one of the new features. */
function newConditions(format: FormatName, was: readonly FeatureUse[], is: readonly FeatureUse[]): string[] {
  const added = is.filter(({ id }) => !was.some((use) => use.id === id));
  return ENGINES.filter(
    (engine) => engine.format === format && verdictOf(engine, is, "read").answer !== "no",
  ).flatMap((engine) =>
    engine.claims.flatMap(({ features, note, isNoteOnWriting }) => {
      const use = added.find(({ id, concerns }) => features.includes(id) && concerns.includes("read"));
      if (use === undefined || note === undefined || isNoteOnWriting === true) return [];
      return [`${releaseText(engine)} reads a table with ${featureTitle(use.id)}. ${note}`];
    }),
  );
}

/** Engines that are sure to fail are warnings. Doubts and conditions are details. */
export function engineNotes(
  format: FormatName,
  was: readonly FeatureUse[] | undefined,
  is: readonly FeatureUse[],
): { warnings: string[]; details: string[] } {
  const obstacles = newObstacles(format, was, is);
  const sentences = (wanted: Obstacle["answer"]): string[] =>
    obstacleSentences(obstacles.filter(({ answer }) => answer === wanted));
  return {
    warnings: sentences("no"),
    details: [...sentences("unknown"), ...newConditions(format, was ?? [], is)],
  };
}
