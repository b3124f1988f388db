// What maintenance a table is due, each finding with the statement that clears it.
import type { Refusal } from "../../base/errors";
import type { Operation } from "../../model/operation";
import type { ChangeKind } from "../../model/operation-traits";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { parseScript } from "../../sql/statements/statements";
import type { Concern } from "./concern";
import { concernsOf } from "./concerns";

export interface HealthAdvice {
  /** A few words with the main figure, for a list. */
  readonly title: string;
  readonly message: string;
  /** A statement that clears it, on the table `t`. */
  readonly fix: string;
  readonly operation: Operation;
}

export interface HealthFinding extends HealthAdvice, Pick<Concern, "rule" | "severity"> {
  /** The worst partitions, each with a fix of its own. */
  readonly partitions: readonly (HealthAdvice & { readonly partition: string })[];
  /** Why Lakescope cannot run the fix on this table. */
  readonly refusal?: Refusal;
}

export interface Health {
  /** Warnings come first. */
  readonly findings: readonly HealthFinding[];
}

/** The operation is read from the statement, so that a button and the printed fix cannot disagree. */
function withOperation<Advice extends { readonly fix: string }>(
  advice: Advice,
): Advice & { operation: Operation } {
  const [statement] = parseScript(advice.fix);
  if (statement?.kind !== "change") throw new Error(`${advice.fix} is not a change`);
  return { ...advice, operation: statement.operation };
}

export async function healthOf(table: Table, work: Work): Promise<Health> {
  const findings = concernsOf(await table.healthMetrics(work)).map(({ partitions = [], ...concern }) => {
    const finding = withOperation(concern);
    const refusal = table.refusal(finding.operation.kind as ChangeKind);
    return { ...finding, partitions: partitions.map(withOperation), refusal };
  });
  return { findings };
}
