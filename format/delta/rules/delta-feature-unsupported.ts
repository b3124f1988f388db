import { type Located, intOf } from "../../codec/json/node";
import { certainSpelling, correctionFix } from "../../common/lint/corrections";
import { type Fix, quoted } from "../../model/finding";
import { LISTED_FROM } from "../log/protocol";
import { TABLE_FEATURES, canRead, canWrite } from "../log/table-features";
import { type DeltaRule, bodiesOf, stringsIn } from "./document/document";
import { protocol } from "./document/examples";

const BLOCKS_READS = "It can neither read nor change this table. Use an engine that supports it.";
const BLOCKS_WRITES =
  "It can read this table, but not write to it or maintain it. Make changes with an engine that supports it.";

/** Only for text that is being edited. A repair never changes a feature, which may be one that is newer than Lakescope. */
function spellingFix(written: Located<string>): Fix | undefined {
  const meant = certainSpelling(written.value, Object.keys(TABLE_FEATURES));
  return meant === written.value ? undefined : correctionFix(written, meant);
}

export const featureUnsupported: DeltaRule = {
  code: "delta-feature-unsupported",
  severity: "info",
  explanation:
    "The table needs a protocol version or a feature that Lakescope does not implement. Nothing is wrong with " +
    "the table. The finding says whether that stops reading, or only writing and maintenance.",

  *check(document) {
    for (const { members } of bodiesOf(document, "protocol")) {
      const reader = intOf(members.get("minReaderVersion"));
      const writer = intOf(members.get("minWriterVersion"));
      if (reader !== undefined && reader.value > LISTED_FROM.reader) {
        yield {
          span: reader.span,
          message: `Lakescope lacks reader version ${reader.value}. ${BLOCKS_READS}`,
        };
        continue;
      }
      const unreadable = stringsIn(members.get("readerFeatures")).filter(({ value }) => !canRead(value));
      for (const { value, span } of unreadable)
        yield {
          span,
          message: `Lakescope lacks the feature ${quoted(value)}. ${BLOCKS_READS}`,
          fix: spellingFix({ value, span }),
        };
      if (unreadable.length > 0) continue;
      if (writer !== undefined && writer.value > LISTED_FROM.writer)
        yield {
          span: writer.span,
          message: `Lakescope lacks writer version ${writer.value}. ${BLOCKS_WRITES}`,
        };
      for (const { value, span } of stringsIn(members.get("writerFeatures"))) {
        if (!canWrite(value))
          yield {
            span,
            message: `Lakescope lacks the feature ${quoted(value)}. ${BLOCKS_WRITES}`,
            fix: spellingFix({ value, span }),
          };
      }
    }
  },

  cases: {
    "notes a writer feature": protocol(1, 7, '"writerFeatures": ["domainMetadata", «"clustering"»]'),
    "notes a reader feature once": protocol(3, 7, '"readerFeatures": [«"x"»]', '"writerFeatures": ["x"]'),
    "notes a reader version": protocol("«4»", 8),
    "notes a writer version": protocol(1, "«8»"),
    "accepts a preview name": protocol(3, 7, '"readerFeatures": ["typeWidening-preview"]'),
  },
};
