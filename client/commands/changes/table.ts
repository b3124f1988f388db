import type { ChangeCommand } from "../command";

export const adoptCopy: ChangeCommand<object> = {
  title: "Adopt This Copy",
  kind: "adopt-copy",
  offeredOn: ["table"],
  build: () => ({ kind: "adopt-copy" }),
};
