// Shows each visit to the rules, and keeps one finding for each fault.
import { asTableError } from "../../../../base/errors";
import {
  type FindingLocation,
  type TableFinding,
  notCheckedFinding,
} from "../../../../common/lint/table-rule";
import { cappedFindings } from "../../../../model/finding";
import type { Work } from "../../../../model/work";
import { InvalidManifestError } from "../../../manifests/model";
import type { TableSource } from "../../../metadata/source";
import { type Site, chainTo, likewise, named } from "./site";
import type { DeleteContents, IcebergTableRule, Problem, Visit } from "./visit";

export interface Judge {
  readonly show: (visit: Visit) => void;
  /** Files a failure to read: as a missing file, a damaged one, or one that was not checked. */
  readonly fail: (site: Site, error: unknown) => void;
  /** Says once for each kind of cause that something was not checked. `what` is a noun phrase. */
  readonly skip: (at: FindingLocation, what: string, cause: unknown) => void;
  readonly hasError: (site: Site | undefined) => boolean;
  readonly findings: () => TableFinding[];
}

/** One finding, and the files that it stands for. */
interface Group {
  readonly finding: TableFinding;
  readonly locations: Set<string>;
}

function join(groups: Map<string, Group>, key: string, finding: () => TableFinding, location?: string): void {
  const group = groups.get(key) ?? { finding: finding(), locations: new Set() };
  groups.set(key, group);
  if (location !== undefined) group.locations.add(location);
}

function findingOf({ finding, locations }: Group): TableFinding {
  return { ...finding, message: `${finding.message}${likewise(locations.size, "file")}` };
}

/** Of two rules that could report one file, the earlier in `rules` does. */
export function judgeBy(rules: readonly IcebergTableRule[], fallback: FindingLocation): Judge {
  const ledgers = rules.map((rule) => ({
    rule,
    findings: cappedFindings<TableFinding>(),
    keys: new Set<string>(),
    habits: new Map<string, Group>(),
  }));
  const blamedBy = new Map<string, IcebergTableRule>();
  const skipped = new Map<string, Group>();

  function record({ rule, findings, keys, habits }: (typeof ledgers)[number], problem: Problem): void {
    const { about, key = about, habit, severity = rule.severity, ...rest } = problem;
    if (about !== undefined && (blamedBy.get(about) ?? rule) !== rule) return;
    if (about !== undefined && severity === "error") blamedBy.set(about, rule);
    if (key !== undefined) {
      if (keys.has(`${severity} ${key}`)) return;
      keys.add(`${severity} ${key}`);
    }
    const finding = { rule: rule.code, severity, ...rest };
    if (habit === undefined) findings.add(finding);
    else join(habits, habit, () => finding, about);
  }

  function skip(at: FindingLocation, what: string, cause: unknown, site?: Site): void {
    // A message names its file, but a remedy is the same for every file with that cause.
    const key = `${site === undefined ? what : ""} ${asTableError(cause).remedy}`;
    const finding = (): TableFinding => ({
      ...notCheckedFinding(at, what, cause),
      ...(site && { related: chainTo(site) }),
    });
    join(skipped, key, finding, site?.location);
  }

  function show(visit: Visit): void {
    for (const ledger of ledgers) {
      try {
        for (const problem of ledger.rule.check(visit)) record(ledger, problem);
      } catch (error) {
        skip(fallback, `The rule ${ledger.rule.code}`, error);
      }
    }
  }

  return {
    show,
    skip,
    fail(site, error) {
      const { code, message, cause } = asTableError(error);
      if (code === "not-found") show({ kind: "missing", site });
      else if (code === "corrupt") {
        const problem = message.replace(`${site.location} is damaged: `, "").replace(/\.$/, "");
        show({
          kind: "damaged",
          site,
          problem,
          aspect: cause instanceof InvalidManifestError ? cause.aspect : undefined,
        });
      } else skip(site.at, `The ${named(site)}`, error, site);
    },
    hasError: (site) => site !== undefined && blamedBy.has(site.location),
    findings: () => [
      ...ledgers.flatMap(({ findings, habits }) => [
        ...findings.all(),
        ...Array.from(habits.values(), findingOf),
      ]),
      ...Array.from(skipped.values(), findingOf),
    ],
  };
}

export interface Walk {
  readonly source: TableSource;
  readonly judge: Judge;
  readonly work: Work;
  /** The `fileKey` of every entry visited so far. */
  readonly seen: Set<string>;
  readonly contents: Map<string, DeleteContents>;
}
