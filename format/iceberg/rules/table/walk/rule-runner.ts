// Runs the table rules on each visit, and keeps one finding for each fault.
import { asTableError } from "../../../../base/errors";
import {
  type FindingLocation,
  type TableFinding,
  notCheckedFinding,
} from "../../../../common/lint/table-rule";
import { cappedFindings } from "../../../../model/finding";
import type { Work } from "../../../../model/work";
import { ManifestError } from "../../../manifests/model";
import type { TableSource } from "../../../metadata/source";
import { type Site, fileText, moreCasesText, relatedFiles } from "./site";
import type { DeleteContents, IcebergTableRule, Problem, Visit } from "./visit";

export interface RuleRunner {
  readonly check: (visit: Visit) => void;
  /** Reports a failed read as a missing file, a damaged file, or a file that was not checked. */
  readonly fail: (site: Site, error: unknown) => void;
  /** Reports that something was not checked, once for each cause. `what` is a noun phrase. */
  readonly skip: (at: FindingLocation, what: string, cause: unknown) => void;
  readonly hasError: (site: Site | undefined) => boolean;
  readonly findings: () => TableFinding[];
}

/** One finding, and the files that it stands for. */
interface Group {
  readonly finding: TableFinding;
  readonly locations: Set<string>;
}

function addTo(
  groups: Map<string, Group>,
  key: string,
  finding: () => TableFinding,
  location?: string,
): void {
  const group = groups.get(key) ?? { finding: finding(), locations: new Set() };
  groups.set(key, group);
  if (location !== undefined) group.locations.add(location);
}

function findingOf({ finding, locations }: Group): TableFinding {
  return { ...finding, message: `${finding.message}${moreCasesText(locations.size, "file")}` };
}

/** Of two rules that could report one file, the earlier in `rules` does. */
export function ruleRunner(rules: readonly IcebergTableRule[], fallback: FindingLocation): RuleRunner {
  const states = rules.map((rule) => ({
    rule,
    findings: cappedFindings<TableFinding>(),
    keys: new Set<string>(),
    byCause: new Map<string, Group>(),
  }));
  const errorRuleByFile = new Map<string, IcebergTableRule>();
  const skipped = new Map<string, Group>();

  function record({ rule, findings, keys, byCause }: (typeof states)[number], problem: Problem): void {
    const { about, key = about, sharedCause, severity = rule.severity, ...rest } = problem;
    if (about !== undefined && (errorRuleByFile.get(about) ?? rule) !== rule) return;
    if (about !== undefined && severity === "error") errorRuleByFile.set(about, rule);
    if (key !== undefined) {
      if (keys.has(`${severity} ${key}`)) return;
      keys.add(`${severity} ${key}`);
    }
    const finding = { rule: rule.code, severity, ...rest };
    if (sharedCause === undefined) findings.add(finding);
    else addTo(byCause, sharedCause, () => finding, about);
  }

  function skip(at: FindingLocation, what: string, cause: unknown, site?: Site): void {
    // Grouped by remedy, which unlike the message is the same for every file with that cause.
    const key = `${site === undefined ? what : ""} ${asTableError(cause).remedy}`;
    const finding = (): TableFinding => ({
      ...notCheckedFinding(at, what, cause),
      ...(site && { related: relatedFiles(site) }),
    });
    addTo(skipped, key, finding, site?.location);
  }

  function check(visit: Visit): void {
    for (const state of states) {
      try {
        for (const problem of state.rule.check(visit)) record(state, problem);
      } catch (error) {
        skip(fallback, `The rule ${state.rule.code}`, error);
      }
    }
  }

  return {
    check,
    skip,
    fail(site, error) {
      const { code, message, cause } = asTableError(error);
      if (code === "not-found") check({ kind: "missing", site });
      else if (code === "corrupt") {
        const problem = message.replace(`${site.location} is damaged: `, "").replace(/\.$/, "");
        const aspect = cause instanceof ManifestError ? cause.aspect : undefined;
        check({ kind: "damaged", site, problem, aspect });
      } else skip(site.at, `The ${fileText(site)}`, error, site);
    },
    hasError: (site) => site !== undefined && errorRuleByFile.has(site.location),
    findings: () => [
      ...states.flatMap(({ findings, byCause }) => [
        ...findings.all(),
        ...Array.from(byCause.values(), findingOf),
      ]),
      ...Array.from(skipped.values(), findingOf),
    ],
  };
}

export interface WalkContext {
  readonly source: TableSource;
  readonly runner: RuleRunner;
  readonly work: Work;
  /** The `fileKey` of every entry visited so far. */
  readonly seen: Set<string>;
  readonly contents: Map<string, DeleteContents>;
}
