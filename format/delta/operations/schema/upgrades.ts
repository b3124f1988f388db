// The refusal of a schema change that needs a table feature, with the offer to turn it on.
import { TableError } from "../../../base/errors";
import { offerOf } from "../../../model/offer";
import type { Operation } from "../../../model/operation";
import { MAPPING_MODE } from "../../constraints/definition";
import { upgradeWarnings } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import { TABLE_FEATURES } from "../../log/table-features";
import { withProperties } from "./properties";

const UPGRADES = {
  mapping: ["column mapping", MAPPING_MODE, "name"],
  widening: ["type widening", TABLE_FEATURES.typeWidening.property, "true"],
  zoneless: ["the timestampNtz feature", "delta.feature.timestampNtz", "supported"],
} as const;

export function needsUpgrade(
  { protocol, metadata }: Snapshot,
  upgrade: keyof typeof UPGRADES,
  what: string,
  change: Operation,
): TableError {
  const [name, key, value] = UPGRADES[upgrade];
  const after = withProperties({ protocol, ...metadata }, [[key, value]], false).protocol;
  const neededFor =
    change.kind === "rename-column" || change.kind === "drop-columns" || change.kind === "alter-column"
      ? change
      : undefined;
  return new TableError({
    code: "invalid",
    message: [
      `${what} needs ${name}, which this table has not turned on. Turning it on cannot be undone.`,
      ...upgradeWarnings(protocol, after).slice(1, 2),
    ].join(" "),
    remedy: `To turn it on, run ALTER TABLE t SET TBLPROPERTIES ('${key}' = '${value}').`,
    editorRemedy: `Upgrading the table turns it on, by setting ${key} to ${value}.`,
    offer: offerOf(
      "Upgrade the Table…",
      { kind: "set-properties", properties: [[key, value]], neededFor },
      change,
    ),
  });
}
