import { stringOf } from "../../codec/json/node";
import { quoted } from "../../model/finding";
import { DAY_MS, intervalMs } from "../log/table-properties";
import { type DeltaRule, bodiesOf, memberOf } from "./document/document";
import { properties } from "./document/examples";

const [FILES, LOG] = ["delta.deletedFileRetentionDuration", "delta.logRetentionDuration"];
const [DEFAULT_FILES_MS, DEFAULT_LOG_MS] = [7 * DAY_MS, 30 * DAY_MS];

export const retentionUnsafe: DeltaRule = {
  code: "delta-retention-unsafe",
  severity: "warning",
  explanation:
    `With \`${FILES}\` under 7 days, VACUUM can delete files that a running query or write still needs. Above ` +
    `\`${LOG}\`, which is 30 days unless set, it keeps files that no version can reach. Both must be intervals.`,

  *check(document) {
    for (const { members } of bodiesOf(document, "metaData")) {
      const [files, log] = [FILES, LOG].map((key) => {
        const stored = stringOf(memberOf(members.get("configuration"), key));
        return stored && { ...stored, key, ms: intervalMs(stored.value) ?? NaN };
      });
      for (const setting of [files, log]) {
        if (setting === undefined || !Number.isNaN(setting.ms)) continue;
        yield {
          span: setting.span,
          message: `"${setting.key}" is ${quoted(setting.value)}, which is not an interval. Spark fails on it, and delta-rs uses its default. Write it like "interval 30 days".`,
        };
      }
      const reported = files ?? log;
      if (files !== undefined && files.ms < DEFAULT_FILES_MS) {
        yield {
          span: files.span,
          message:
            "Removed files are kept for under 7 days. VACUUM can delete files that a running query or write still needs. Keep them for a week or more.",
        };
      } else if (reported !== undefined && (files?.ms ?? DEFAULT_FILES_MS) > (log?.ms ?? DEFAULT_LOG_MS)) {
        yield {
          span: reported.span,
          message: `Removed files are kept for longer than the log. Time travel ends sooner than their retention suggests. Make "${LOG}" at least as long as "${FILES}".`,
        };
      }
    }
  },

  cases: {
    "flags under a week": properties(`"${FILES}": «"interval 167 hours"»`),
    "flags more than the log's default": properties(`"${FILES}": «"interval 31 days"»`),
    "flags a log that is kept for less than the files' default": properties(`"${LOG}": «"interval 1 day"»`),
    "flags each interval that does not parse": properties(
      `"${FILES}": «"7"»`,
      `"${LOG}": «"interval 1 month"»`,
    ),
    "accepts a week": properties(`"${FILES}": "interval 1 week"`),
    "accepts a log that is kept as long": properties(`"${FILES}": "60 days"`, `"${LOG}": "interval 60 days"`),
  },
};
