const MARKS = { inserted: "+", deleted: "-", updated: "~" };

export async function previewOf(table, statement) {
  await using plan = await table.plan(statement);
  return plan.preview;
}

/** Each comparison by its title, as a line of column names and then a marked line for each row. */
export function comparisonsOf({ comparisons = [] }) {
  const lineOf = ({ change, cells, before, changed }) => {
    const texts = cells.map((cell, at) => (changed?.includes(at) ? `${before[at]} → ${cell}` : String(cell)));
    return `${MARKS[change] ?? "="} ${texts.join(" | ")}`;
  };
  return Object.fromEntries(
    comparisons.map(({ title, columns, rows }) => [
      title,
      [columns.map(({ name }) => name).join(" | "), ...rows.map(lineOf)],
    ]),
  );
}

export const figuresOf = ({ figures }) =>
  Object.fromEntries(
    figures.map(({ name, before, after }) => [name, before === undefined ? after : [before, after]]),
  );
