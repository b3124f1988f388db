// The operations that change a catalog and no table. Apart from their schemas, which only the editor needs to load.
import type { Operation, OperationOf } from "./operation";

const CATALOG_KINDS = [
  "create-namespace",
  "drop-namespace",
  "register-table",
  "rename-table",
  "drop-table",
] as const;

export type CatalogChange = OperationOf<(typeof CATALOG_KINDS)[number]>;

export function isCatalogChange(operation: Operation): operation is CatalogChange {
  return CATALOG_KINDS.some((name) => name === operation.kind);
}
