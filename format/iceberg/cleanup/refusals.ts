import type { Refusal } from "../../errors";
import type { ChangeKind } from "../../table";
import type { TableSource } from "../source";

export type CleanUpKind = "expire-snapshots" | "remove-orphans" | "restore-quarantine" | "purge-quarantine";

export function cleanUpRefusal({ metadata }: TableSource, kind: ChangeKind): Refusal | undefined {
  const deletes = kind === "expire-snapshots" || kind === "remove-orphans" || kind === "purge-quarantine";
  if (!deletes || (metadata.properties.get("gc.enabled") ?? "true").toLowerCase() === "true")
    return undefined;
  return {
    message: "The table has gc.enabled off, which says that other tables may use its files.",
    remedy: "If none does, set gc.enabled to true first.",
  };
}
