// lakescope profile
import type { Command } from "commander";
import { maxOf } from "../../format/base/collections";
import { numberText } from "../../format/base/display";
import {
  PROFILE_LEGEND,
  figureParts,
  profileHeadline,
  profileValueText,
} from "../../format/features/profile/text";
import type { ColumnProfile, Profile } from "../../format/features/profile/types";
import type { Cell } from "../../format/model/value";
import type { Work } from "../../format/model/work";
import type { TableService } from "../service/service";
import { type JsonOption, VERSION_FORMS, selectorOf, tableCommand } from "./arguments";
import { printJsonLine, printLines, tableLines } from "./terminal";

interface ProfileOptions extends JsonOption {
  readonly at?: string;
  readonly rows?: boolean;
}

const BARS = "▁▂▃▄▅▆▇█";
const VALUES_SHOWN = 3;

function histogramText({ histogram, type }: ColumnProfile): string {
  if (histogram === undefined) return "";
  const mark = histogram.isEstimate ? "≈ " : "";
  if (histogram.kind === "values") {
    const values = histogram.values
      .slice(0, VALUES_SHOWN)
      .map(
        ({ value, isCut, count }) =>
          `${profileValueText(value, type)}${isCut ? "…" : ""} (${numberText(count)})`,
      );
    return mark + values.join(", ");
  }
  const counts = histogram.bins.map(({ count }) => count);
  const most = maxOf(counts, 1);
  return mark + counts.map((count) => BARS[Math.ceil((BARS.length * count) / most) - 1] ?? " ").join("");
}

function profileLines(profile: Profile): string[] {
  const names = ["column", "type", "nulls", "distinct", "min", "max", "distribution"];
  const columns = names.map((name) => ({
    name,
    type: name === "nulls" || name === "distinct" ? "long" : "string",
  }));
  const rows = profile.columns.map((column) => {
    const { name, type, nulls, distinct, min, max } = column;
    const valueText = (value: Cell): string => profileValueText(value, type);
    const counts = [nulls, distinct].map((figure) => figureParts(figure, numberText).join(""));
    const range = [min, max].map((figure) => figureParts(figure, valueText).join(""));
    return [name, type, ...counts, ...range, histogramText(column)];
  });
  const asides = profile.columns.flatMap(({ name, nans, elements }) => [
    ...(elements === undefined
      ? []
      : [`The figures of ${name} count elements, of which it has ${numberText(elements)}.`]),
    ...(nans === undefined || nans.exact === 0
      ? []
      : [`NaN in ${name}: ${figureParts(nans, numberText).join("")}.`]),
  ]);
  return [
    `${profileHeadline(profile)}.`,
    "",
    ...tableLines({ columns, rows }),
    "",
    ...asides,
    ...profile.notes,
    PROFILE_LEGEND,
    ...(profile.source === "rows" ? [] : ["Add --rows to read the rows for exact figures."]),
  ];
}

export function addProfileCommand(program: Command, service: TableService, newWork: () => Work): void {
  tableCommand(program, "profile", "show each column's nulls, distinct values, range and histogram")
    .option("--rows", "read every row; without it, only statistics are read, which may give only bounds")
    .option("--at <version>", VERSION_FORMS)
    .option("--json", "print the profile as JSON")
    .action(async (table: string, { at, rows, json }: ProfileOptions) => {
      const { profileOf } = await import("../../format/features/profile/profile");
      const profile = await profileOf(
        await service.open(table),
        { at: at === undefined ? undefined : selectorOf(at), source: rows === true ? "rows" : "statistics" },
        newWork(),
      );
      if (json === true) printJsonLine(profile);
      else printLines(profileLines(profile));
    });
}
