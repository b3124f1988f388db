// Checks of what is being typed into a prompt. They read no rows, and write nothing.
import type { Operation, VersionSelector } from "../../format/model/operation";
import type { Engine } from "./changes";
import { type DialectParams, type TableParams, request } from "./request";
import type { StatementScope } from "./sql";

export interface AnswerProblem {
  readonly message: string;
  /** Whether the answer may still be given, as when its refusal will offer a way forward. */
  readonly isWarning: boolean;
}

export interface CheckReadParams extends TableParams, DialectParams {
  readonly at?: VersionSelector;
  readonly filter?: string;
}

/** Whether the table has the version, and the filter is a condition on its rows. */
export const checkReadRequest = request<CheckReadParams, AnswerProblem | null>("checkRead");

export interface CheckChangeParams extends StatementScope {
  readonly table: string;
  readonly engine?: Engine;
  /** An operation, or statements. */
  readonly change: Operation | string;
}

export const checkChangeRequest = request<CheckChangeParams, AnswerProblem | null>("checkChange");
