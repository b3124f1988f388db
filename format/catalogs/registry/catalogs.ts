// The types of catalog. To add one, write its entry in a folder beside rest/, and register it here.
import type { CatalogEntry } from "../catalog-entry";
import { glueEntry } from "../glue/entry";
import { restEntry } from "../rest/entry";
import { sqlEntry } from "../sql/entry";

const entries: CatalogEntry[] = [];

export const CATALOGS: readonly CatalogEntry[] = entries;

export function registerCatalog(entry: CatalogEntry): void {
  entries.push(entry);
}

registerCatalog(restEntry);
registerCatalog(sqlEntry);
registerCatalog(glueEntry);

export function catalogOfType(type: string | undefined): CatalogEntry | undefined {
  return CATALOGS.find((entry) => entry.type === type);
}
