import { type Located, itemsOf, longOf, objectOf } from "../../../codec/json/node";
import { numberText } from "../../../base/display";
import type { Problem } from "../../../model/finding";
import type { IcebergRule } from "../document/document";
import { raiseFix } from "../document/fixes";
import { table } from "../document/examples";

/** What Java allows for writers whose clocks disagree. */
const CLOCK_SKEW_MS = 60_000n;

const log = (key: string, ...times: readonly string[]): string =>
  `"${key}": [${times.map((time) => `{"timestamp-ms": ${time}}`).join(", ")}]`;

export const logOrderInvalid: IcebergRule = {
  code: "log-order-invalid",
  severity: "error",
  explanation:
    "`snapshot-log` and `metadata-log` run forward in time, and `last-updated-ms` comes after both. Java allows " +
    "a minute for clocks that disagree, and refuses to load a table that goes back further.",

  *check({ root }) {
    const updated = longOf(root.members.get("last-updated-ms"));
    let staleUpdate: Problem | undefined;
    for (const key of ["snapshot-log", "metadata-log"]) {
      let previous: Located<bigint> | undefined;
      for (const entry of itemsOf(root.members.get(key))) {
        const time = longOf(objectOf(entry)?.members.get("timestamp-ms"));
        const problem = goesBack(time, previous, "the entry above it");
        if (problem !== undefined) yield problem;
        previous = time;
      }
      const problem = goesBack(updated, previous, `the last entry of "${key}"`);
      if (problem && updated && previous)
        staleUpdate ??= { ...problem, fix: raiseFix("last-updated-ms", updated, previous.value) };
    }
    if (staleUpdate !== undefined) yield staleUpdate;
  },

  cases: {
    "flags the snapshot log": table(2, log("snapshot-log", "100000", "«39999»", "100000")),
    "flags the metadata log": table(2, log("metadata-log", "100000", "«39999»")),
    "flags an early update once": table(
      2,
      `"last-updated-ms": «39999»`,
      log("snapshot-log", "100000"),
      log("metadata-log", "100000"),
    ),
    "flags an update before the metadata log": table(
      2,
      `"last-updated-ms": «1»`,
      log("metadata-log", "100000"),
    ),
    "accepts a minute of skew": table(2, `"last-updated-ms": 0`, log("snapshot-log", "120000", "60000")),
  },
};

function goesBack(
  time: Located<bigint> | undefined,
  previous: Located<bigint> | undefined,
  previousName: string,
): Problem | undefined {
  if (time === undefined || previous === undefined || previous.value - time.value <= CLOCK_SKEW_MS)
    return undefined;
  return {
    span: time.span,
    message: `This time is ${numberText(previous.value - time.value)} ms before ${previousName}. Java-based engines allow a minute, and refuse to load the table. Correct whichever time is wrong, and check the writers' clocks.`,
  };
}
