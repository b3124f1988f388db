// The maintenance that a table needs: its health findings, each with the statement that fixes it.
import type { Refusal } from "../../base/errors";
import type { Operation } from "../../model/operation";
import type { ChangeKind } from "../../model/operation-traits";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { parseScript } from "../../sql/statements/statements";
import { type Advice, type HealthProblem, checkHealth } from "./checks";

export interface HealthAdvice extends Advice {
  readonly operation: Operation;
}

export interface HealthFinding extends HealthAdvice, Pick<HealthProblem, "rule" | "severity"> {
  /** The worst partitions, each with a fix of its own. */
  readonly partitions: readonly (HealthAdvice & { readonly partition: string })[];
  /** Why Lakescope cannot run the fix on this table. */
  readonly refusal?: Refusal;
}

export interface Health {
  /** Warnings come first. */
  readonly findings: readonly HealthFinding[];
}

/** The operation is parsed from the statement, so that a button and the printed fix cannot disagree. */
function withOperation<Item extends Advice>(advice: Item): Item & HealthAdvice {
  const [statement] = parseScript(advice.fix);
  if (statement?.kind !== "change") throw new Error(`${advice.fix} is not a change`);
  return { ...advice, operation: statement.operation };
}

export async function healthOf(table: Table, work: Work): Promise<Health> {
  const findings = checkHealth(await table.healthMetrics(work)).map(({ partitions = [], ...problem }) => {
    const finding = withOperation(problem);
    const refusal = table.refusal(finding.operation.kind as ChangeKind);
    return { ...finding, partitions: partitions.map(withOperation), refusal };
  });
  return { findings };
}
