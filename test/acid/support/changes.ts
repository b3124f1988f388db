// What the model says that two versions differ in, and what a revert does.
import { commit, lineOf, rowsOf, valueOf } from "./model";

const cellsOf = (row, columns) => columns.map((column) => String(valueOf(row, column))).join(" ");

/** By `serial`, as `[before, after]`, of which either may be missing. */
export function changesBetween(older, newer, columns) {
  const [was, is] = [older, newer].map((version) => new Map(version?.rows.map((row) => [row.serial, row])));
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((serial) => [was.get(serial), is.get(serial)])
    .filter(([before, after]) => !before || !after || cellsOf(before, columns) !== cellsOf(after, columns));
}

export const changeTexts = (changes, columns) =>
  changes.map((pair) => pair.map((row) => (row ? cellsOf(row, columns) : "")).join(" > ")).sort();

/**
 * A Delta RESTORE can bring back a dropped column. Whether the versions in between still had its values depends on
 * which files were rewritten, and the model knows no files. With no mapping, a name that is used again is one column.
 */
export function isReadableIn(model, at, columns) {
  const own = model.versions[at]?.columns ?? [];
  const hadEarlier = (key) =>
    model.versions.slice(0, at).some((each) => each.columns.some((had) => had.key === key));
  const isReused = (name) =>
    model.format === "delta" && !model.hasMapping && own.some((had) => had.name === name);
  return columns.every(
    ({ key, name }) => own.some((had) => had.key === key) || !(hadEarlier(key) || isReused(name)),
  );
}

/** The versions of main that can be reverted, or at least justly refused, newest first. */
export function revertible(model) {
  const line = lineOf(model, model.refs.main.at);
  const isNarrowed = (at) =>
    model.versions[at].columns.some(
      ({ key, isWide }) => isWide && model.columns.some((now) => now.key === key && !now.isWide),
    );
  const end = line.findIndex((at) => !isReadableIn(model, at, model.columns) || isNarrowed(at));
  return line.slice(0, end < 0 ? undefined : end).slice(0, -1);
}

export function revert(model, at) {
  const changesOf = (version) => changesBetween(model.versions[version.parent], version, model.columns);
  const serialsOf = (changes) => changes.map(([before, after]) => (before ?? after).serial);
  const changes = changesOf(model.versions[at]);
  const serials = serialsOf(changes);
  const line = lineOf(model, model.refs.main.at);
  const clashing = line
    .slice(0, line.indexOf(at))
    .findLast((later) =>
      serialsOf(changesOf(model.versions[later])).some((serial) => serials.includes(serial)),
    );
  return {
    sql: (_, ids) => `CALL system.revert('t', ${ids[at]}, key => 'serial')`,
    effect() {
      if (changes.length === 0) return model;
      const kept = rowsOf(model).filter(({ serial }) => !serials.includes(serial));
      return commit(model, [...kept, ...changes.flatMap(([before]) => before ?? [])]);
    },
    /** The earliest later version that changed one of its rows, which the refusal must name. */
    clashing,
  };
}
