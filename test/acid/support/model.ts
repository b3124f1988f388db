// A table as plain values in memory, sharing no code with the product. Nothing here is ever changed in place.
//
// A row holds its values by each column's key, which outlives renames. `serial` is given once and never updated, so it
// says which rows are the same row, and a row that a change leaves alone stays the same object.

export const PARTITIONINGS = {
  none: { terms: () => [] },
  part: { terms: (names) => [names.part], keyOf: (row) => [row.part] },
  "part and range": {
    terms: (names) => [names.part, `truncate(8, ${names.id})`],
    keyOf: (row) => [row.part, Math.floor(row.id / 8)],
    isIcebergOnly: true,
  },
  bucket: { terms: (names) => [`bucket(2, ${names.id})`], isIcebergOnly: true },
};

export const CORE_COLUMNS = "(serial INT, id INT NOT NULL, part STRING, amount INT)";

/** `rest` has `formatVersion` for Iceberg, and `hasMapping` for Delta. */
export function emptyModel(format, rest) {
  const columns = ["serial", "id", "part", "amount"].map((key) => ({ key, name: key }));
  const model = { format, columns, partitioning: "part", versions: [], refs: {}, lost: [], ...rest };
  return format === "delta" ? commit(model, []) : model;
}

export const namesOf = ({ columns }) => Object.fromEntries(columns.map(({ key, name }) => [key, name]));
export const headOf = (model, ref = "main") => model.versions[model.refs[ref]?.at];
export const rowsOf = (model, ref = "main") => headOf(model, ref)?.rows ?? [];

export function pointRef(model, name, at, type = "branch") {
  return { ...model, refs: { ...model.refs, [name]: { type, at } } };
}

/** `appended` is given when the version only adds those rows. */
export function commit(model, rows, branch = "main", appended = undefined) {
  const { columns, partitioning, formatVersion, versions } = model;
  const parent = model.refs[branch]?.at;
  const version = { parent, branch, rows, appended, columns, partitioning, formatVersion };
  return pointRef({ ...model, versions: [...versions, version] }, branch, versions.length);
}

/** Every Delta commit is a version, but only a change of files is an Iceberg snapshot. */
export function define(model, changes) {
  const next = { ...model, ...changes };
  return model.format === "delta" ? commit(next, rowsOf(model)) : next;
}

/** The indexes of the versions that clean-up has not taken. */
export const retainedOf = ({ versions, lost }) => [...versions.keys()].filter((at) => !lost.includes(at));

/** The indexes of a version and its ancestors, as far back as they are retained. */
export function lineOf(model, at) {
  return at === undefined || model.lost.includes(at) ? [] : [at, ...lineOf(model, model.versions[at].parent)];
}

/** A row that was written before a column was added has that column's first default. */
export const valueOf = (row, { key, initial = null }) => (key in row ? row[key] : initial);

/** The form in which the model's rows and the product's are compared. */
export function viewOf(names, rows) {
  return [names.join(" "), ...rows.map((cells) => cells.map(String).join(" ")).sort()];
}

export function versionView({ columns, rows }) {
  return viewOf(
    columns.map(({ name }) => name),
    rows.map((row) => columns.map((column) => valueOf(row, column))),
  );
}

/** A tag is read with the schema that it had, and a branch with the table's. */
export function refView(model, ref = "main") {
  const { columns } = model.refs[ref]?.type === "tag" ? headOf(model, ref) : model;
  return versionView({ columns, rows: rowsOf(model, ref) });
}

/** Whether the rows keep the table's constraint. */
export const isSound = (model) => rowsOf(model).every(({ amount }) => amount <= (model.cap ?? Infinity));
