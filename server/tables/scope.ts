import type { Scope } from "../../format/plan";
import type { StatementScope } from "../protocol";
import type { TableService } from "./service";

export function scopeOf(service: TableService, { tables = [], folder }: StatementScope): Scope {
  return {
    folder,
    async tableNamed(path) {
      const entry = tables.find(({ name }) => name.toLowerCase() === path.join(".").toLowerCase());
      return entry && service.open(entry.location);
    },
  };
}
