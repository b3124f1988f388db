import path from "node:path";
import { expect, test } from "vitest";
import { expectAgreement, expectTrueOf, profile } from "../format/features/profile/support/figures";
import { tableAt } from "../support/tables";
import { corpusFolder, expected } from "./support/corpus";

test.each(expected().tables)("the profiles of $path are true", async (entry) => {
  const table = tableAt(path.join(corpusFolder(), entry.path));
  for (const state of entry.states) {
    const at = state.at === null ? undefined : { kind: "version", id: String(state.at) };
    const profiles = [await profile(table, "statistics", at)];
    if (!entry.features.includes("data:orc")) {
      profiles.push(await profile(table, "rows", at));
      expect(profiles[1].rows).toEqual({ exact: state.rows });
      expectAgreement(profiles[0], profiles[1]);
    }
    for (const { rows, of } of profiles) {
      expectTrueOf(rows, state.rows, "rows");
      for (const [name, count] of Object.entries(state.nonNull ?? {}))
        expectTrueOf(of[name]?.nulls, state.rows - count, `${name} nulls`);
      for (const [name, count] of Object.entries(state.distinct ?? {}))
        expectTrueOf(of[name]?.distinct, count, `${name} distinct`);
    }
  }
});
