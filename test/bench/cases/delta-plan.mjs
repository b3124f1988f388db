import { createHash } from "node:crypto";
import { logTable } from "../delta/log-table.mjs";
import { node, python } from "../support/programs.mjs";

export const title =
  "Open a Delta table and plan a filtered scan: a 100,000-file checkpoint and 1,000 commits";

function answer(stdout) {
  const { files } = JSON.parse(stdout);
  return { count: files.length, names: createHash("sha256").update(files.sort().join("\n")).digest("hex") };
}

const warmSeconds = (stdout) => JSON.parse(stdout).seconds;

export async function contenders(scale) {
  const table = await logTable(100_000 * scale, 1000);
  // Only statistics tell these files: the checkpoint's last hundredth, and half of those added since.
  const condition = `id >= ${99_000_000 * scale} AND id < ${100_000_000 * scale + 1_000_000}`;
  return [
    { name: "Lakescope", command: node("delta/plan-delta.ts", table, condition), answer, warmSeconds },
    {
      name: "delta-rs",
      command: python("delta/plan_delta_rs.py", table, condition),
      answer,
      warmSeconds,
      peer: true,
    },
  ];
}

export const targets = [{ of: "Lakescope", beside: "delta-rs", atMost: 1.5 }];

export const large = { peakBytes: 1.5e9 };
