import { actionOf, failureOf, type Failure } from "../base/failure";
import { showFailure } from "./notices";

export type FailedResult = { readonly kind: "cancelled" } | (Failure & { readonly kind: "failed" });

/** Runs `work`. If it throws, shows the failure to the user and returns it as a result. */
export async function reportingFailure<Result>(work: () => Promise<Result>): Promise<Result | FailedResult> {
  try {
    return await work();
  } catch (error) {
    const failure = failureOf(error);
    if (failure.code === "cancelled") return { kind: "cancelled" };
    const action = actionOf(error);
    showFailure(failure, action && { ...action, run: () => reportingFailure(action.run) });
    return { ...failure, kind: "failed" };
  }
}
