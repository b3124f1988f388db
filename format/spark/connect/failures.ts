// Turns a failed call to Spark into an error, and says whether the statement may have committed.
import { type ServiceError, status } from "@grpc/grpc-js";
import { type ErrorCode, type Refusal, TableError } from "../../base/errors";
import { decode } from "./messages";
import type { Address } from "./address";

/** `refused` and `conflict` mean that nothing was committed. After `failed` or `lost`, something may have been. */
export type Verdict = "refused" | "conflict" | "failed" | "lost";

export class SparkError extends TableError {
  constructor(
    details: Refusal & { code: ErrorCode },
    readonly verdict: Verdict,
    /** Spark's exception and its superclasses, by their short names. Empty if Spark itself did not answer. */
    readonly classes: readonly string[] = [],
  ) {
    super(details);
  }
}

const LONGEST_MESSAGE = 600;

const CONFLICTS = /^(CommitFailedException|(Delta)?Concurrent(Modification|Append|Delete\w+)Exception)$/;
const ICEBERG_CONFLICT = /^(Found (new )?conflicting|Cannot commit|Missing required files)/;
const REFUSALS =
  /^(Parse|Analysis|Validation|IllegalArgument|InvariantViolation|UnsupportedOperation)Exception$/;

/** The SQLSTATE classes of bad statements and bad values, which stop a statement before it commits. */
const BAD_INPUT = /^(0A|21|22|23|42)/;

/** Without the stack trace, the plan, and positions in a text that the user did not write. */
function plainMessage(text: string): string {
  const [head = ""] = text.split(/\n\s+at |\n== |\n\w+ stacktrace:|;\n|\.? SQLSTATE: |; line \d+ pos /);
  const plain = head
    .replace(/^Job aborted due to stage failure: .*?executor \w+\): /s, "")
    .replace(/^(?:[\w$]+\.)+\w+(?:Exception|Error): /, "")
    .replace(/\s+/g, " ")
    .trim();
  return plain.length > LONGEST_MESSAGE ? `${plain.slice(0, LONGEST_MESSAGE)}…` : plain.replace(/\.?$/, ".");
}

/** Undefined unless the error is Spark's own, and not that of the network or of a gateway. */
function errorInfoOf({ metadata }: ServiceError): { classes: string[]; state: string } | undefined {
  const [bytes] = metadata.get("grpc-status-details-bin");
  if (!Buffer.isBuffer(bytes)) return undefined;
  try {
    const info = decode("Status", bytes).details?.find(({ type }) => type?.endsWith("/google.rpc.ErrorInfo"));
    if (info?.value === undefined) return undefined;
    const { reason = "", facts = [] } = decode("ErrorInfo", info.value);
    const fact = (name: string): string => facts.find(({ key }) => key === name)?.value ?? "";
    return { classes: `${reason} ${fact("classes")}`.match(/\w+(?![\w.])/g) ?? [], state: fact("sqlState") };
  } catch {
    return undefined;
  }
}

function verdictOf(classes: readonly string[], state: string, message: string): Verdict {
  if (classes.includes("CommitStateUnknownException")) return "failed";
  if (classes.some((name) => CONFLICTS.test(name))) return "conflict";
  if (classes.includes("ValidationException") && ICEBERG_CONFLICT.test(message)) return "conflict";
  return classes.some((name) => REFUSALS.test(name)) || BAD_INPUT.test(state) ? "refused" : "failed";
}

export function unreachable({ authority, usesTls }: Address, cause: string): SparkError {
  const message = `Cannot reach Spark at ${authority}: ${cause}.`;
  const remedy = `Check the address, that the Spark Connect server is running, and that it ${usesTls ? "uses" : "does not need"} TLS.`;
  return new SparkError({ code: "io", message, remedy }, "lost");
}

function connectionFailure(address: Address, details: string): SparkError {
  if (/certificate|altnames/i.test(details)) {
    const message = `The TLS certificate of ${address.authority} is not trusted, or is for another name.`;
    const remedy = "If a private authority signed it, name that authority's file in NODE_EXTRA_CA_CERTS.";
    return new SparkError({ code: "io", message, remedy }, "lost");
  }
  if (details.includes("ECONNREFUSED")) return unreachable(address, "the connection was refused");
  if (/name resolution/i.test(details)) return unreachable(address, "the host is unknown");
  return unreachable(address, "the connection failed");
}

/**
 * `hasStarted` says that Spark has begun to answer. The error itself is not kept as a cause, since a gateway may have
 * repeated the token in it.
 */
export function sparkError(error: ServiceError, address: Address, hasStarted = false): SparkError {
  const { authority, token } = address;
  const details = token === undefined ? error.details : error.details.replaceAll(token, "…");
  const facts = errorInfoOf(error);
  if (facts !== undefined) {
    const message = plainMessage(details);
    const verdict = verdictOf(facts.classes, facts.state, message);
    const [code, remedy] =
      verdict === "refused"
        ? (["invalid", "Correct the statement, and run it again."] as const)
        : (["io", "The log of Spark's driver has the details."] as const);
    return new SparkError({ code, message: `Spark: ${message}`, remedy }, verdict, facts.classes);
  }
  switch (error.code) {
    case status.UNAUTHENTICATED:
    case status.PERMISSION_DENIED: {
      const message = `Spark at ${authority} ${token === undefined ? "needs a token" : "refused the token"}.`;
      const remedy = "Give the connection a token that is current, and that may use this cluster.";
      // A token can expire while the statement runs.
      return new SparkError({ code: "io", message, remedy }, hasStarted ? "lost" : "refused");
    }
    case status.UNAVAILABLE:
      return connectionFailure(address, details);
    case status.DEADLINE_EXCEEDED:
      return unreachable(address, "it did not answer");
    case status.UNIMPLEMENTED:
      return unreachable(address, "what answers there is not Spark Connect");
    default: {
      const message = `The call to Spark at ${authority} failed: ${plainMessage(details)}`;
      return new SparkError({ code: "io", message, remedy: "Check that Spark is running." }, "lost");
    }
  }
}
