import { unsupported } from "../../format/errors";
import type { Work } from "../../format/plan";
import type { ExportParams, Exported } from "../protocol";
import type { TableService } from "./service";

export const exportRows: (
  service: TableService,
  params: ExportParams,
  work: Work,
) => Promise<Exported> = () => {
  throw unsupported("Lakescope cannot export rows.", "Copy them from the grid.");
};
