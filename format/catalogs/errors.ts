// The errors that every catalog words alike.
import { type Refusal, TableError, invalid, notFound } from "../base/errors";
import { type Identifier, type Namespace, identifierText } from "./catalog";

export function noSuchTable(table: Identifier): TableError {
  return notFound(
    `The catalog has no Iceberg table ${identifierText(table)}.`,
    "Check the name. The table may have been dropped or renamed.",
  );
}

export function noSuchNamespace(namespace: Namespace): TableError {
  return notFound(
    `The catalog has no namespace ${namespace.join(".")}.`,
    "Check the name, or create the namespace first.",
  );
}

export function namespaceNotEmpty(namespace: Namespace): TableError {
  return invalid(`The namespace ${namespace.join(".")} is not empty.`, "Drop what it holds first.");
}

/** For a change that was sent, and that the catalog neither confirmed nor refused. */
export function uncertain(message: string): TableError {
  return new TableError({ code: "uncertain", message, remedy: "Look at the catalog before trying again." });
}

export function isUncertain(error: unknown): error is TableError {
  return error instanceof TableError && error.code === "uncertain";
}

/** Removes secrets from another program's message, and shortens it to one clause. */
export function redacted(text: string, secrets: Iterable<string | undefined>): string {
  let safe = text;
  for (const secret of secrets) if (secret) safe = safe.replaceAll(secret, "…");
  return safe.replace(/\s+/g, " ").trim().slice(0, 300).replace(/\.$/, "");
}

/** Offers a corrected `uri`. `connection` is absent if the editor cannot change it. */
export function correctionOf(uri: string, connection: string | undefined): Omit<Refusal, "message"> {
  const args = { connection, settings: { uri } };
  return {
    remedy: `The address is probably ${uri}.`,
    action:
      connection === undefined
        ? undefined
        : { command: "editConnection", args, title: "Correct the Address" },
  };
}

export function httpUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol))
    throw invalid(`${what} is not an http or https address.`, "Write it like https://host/api/catalog.");
  if (url.username !== "" || url.password !== "")
    throw invalid(`${what} has a user or a password in it.`, "Give a token or an OAuth2 credential instead.");
  return url;
}
