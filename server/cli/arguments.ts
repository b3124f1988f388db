// The arguments and options that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { VersionSelector } from "../../format/model/operation";
import { DIALECTS, type Work } from "../../format/model/work";
import type { DialectParams } from "../protocol";
import type { TableOpener } from "../service/opener";

export interface JsonOption {
  readonly json?: boolean;
}

export const TABLE_FORMS = "a table's folder, an s3:// URL, or connection.namespace.table";
export const VERSION_FORMS = "a snapshot id, a Delta version, a branch, a tag or a time";

/** Adds a command whose first argument is a table. */
export function tableCommand(program: Command, name: string, description: string): Command {
  return program.command(name).description(description).argument("<table>", TABLE_FORMS);
}

export function dialectOption(): Option {
  return new Option(
    "--dialect <name>",
    "how to read queries and expressions; by default, as lakescope.json says",
  ).choices(DIALECTS);
}

/** The same work, in the dialect that --dialect or lakescope.json chooses. */
export async function inDialect(opener: TableOpener, { dialect }: DialectParams, work: Work): Promise<Work> {
  return { ...work, scope: { dialect: await opener.dialect(dialect) } };
}

export function selectorOf(text: string): VersionSelector {
  if (/^-?\d+$/.test(text)) return { kind: "version", id: text };
  return /^\d{4}-\d\d-\d\d([ T]|$)/.test(text)
    ? { kind: "timestamp", timestamp: text }
    : { kind: "ref", name: text };
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 0 or more.");
  return Number(text);
}
