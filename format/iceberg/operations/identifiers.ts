import { unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import type { Metadata } from "../metadata/metadata";
import type { Edit } from "./plans";

export const setIdentifierFields: (
  metadata: Metadata,
  change: OperationOf<"set-identifier-fields">,
) => Edit = () => {
  throw unsupported("Lakescope cannot make this change.", "Make it with Spark.");
};
