import { correctionFix } from "../../../common/lint/corrections";
import { parseTransform } from "../../metadata/transforms";
import { earlierValue, spelledTransform } from "../document/corrections";
import { quoted } from "../../../model/finding";
import type { IcebergRule } from "../document/document";
import type { TransformEntry } from "../document/layout";
import { orders, partition, specs, table } from "../document/examples";

const KNOWN = ["identity", "bucket[16]", "truncate[4]", "year", "month", "day", "hour", "void"];

export const transformUnknown: IcebergRule = {
  code: "transform-unknown",
  severity: "warning",
  explanation:
    "The transforms are `identity`, `bucket[N]`, `truncate[W]`, `year`, `month`, `day`, `hour` and `void`. " +
    "Readers ignore any other, so it prunes nothing, and writers refuse to use it.",

  *check(document) {
    const fields = [...document.specs.items, ...document.orders.items].flatMap<TransformEntry>(
      ({ terms }) => terms,
    );
    for (const term of fields) {
      const { transform } = term;
      if (transform?.value.kind !== "unknown") continue;
      const { text } = transform.value;
      const earlier = earlierValue(document, term, "transform") ?? text;
      const meant = parseTransform(earlier).kind === "unknown" ? spelledTransform(text) : earlier;
      yield {
        span: transform.span,
        message: `${quoted(text)} is not a known transform. Readers cannot prune by it, and writers cannot use it. Use identity, bucket[N], truncate[W], year, month, day, hour or void.`,
        fix: correctionFix({ value: text, span: transform.span }, meant),
      };
    }
  },

  cases: {
    "flags SQL's spelling": table(2, specs(partition(1, '«"bucket(16)"»'))),
    "flags one in a sort order": table(2, orders("", `{"transform": «"days"»}`)),
    "accepts every known one": table(2, specs(...KNOWN.map((name) => partition(1, `"${name}"`)))),
  },
};
