// Each generator gives a random step for a model, or several, or false where it has none. A run draws on them all.
// A step's `refusal` is an error that it may meet for a reason that the model cannot see.
import { revert, revertible } from "./changes";
import { PARTITIONINGS, retainedOf, rowsOf } from "./model";
import * as steps from "./steps";

const { where } = steps;
const PARTS = ["a", "b", "c d/é", null];
const EXTRA_NAMES = ["x", "y"];

/** What the generators draw on. Serials and keys count up across the run, so that going back never reuses one. */
export function drawing(random) {
  let count = 0;
  return (model) => {
    const { below, pick, shuffled } = random;
    const refs = (type) =>
      Object.keys(model.refs).filter((name) => name !== "main" && model.refs[name].type === type);
    const branch = pick(["main", "main", ...refs("branch")]);
    const someId = () => pick(rowsOf(model, branch))?.id ?? 0;
    const amount = () => (below(5) === 0 ? null : below(100));
    function newRow(given) {
      const values = Object.fromEntries(model.columns.map(({ key }) => [key, amount()]));
      return { ...values, serial: ++count, id: count, part: pick(PARTS), ...given };
    }
    const newRows = (given) => Array.from({ length: 4 + below(8) }, () => newRow(given));
    return {
      ...random,
      model,
      branch,
      refs,
      newRow,
      newRows,
      unique: (prefix) => `${prefix}${++count}`,
      isIceberg: model.format === "iceberg",
      canRename: model.format === "iceberg" || model.hasMapping,
      version: pick(retainedOf(model)),
      /** Some with ids that the table has, and some with new ones. */
      keyedRows: () =>
        shuffled([...[...new Set([someId(), someId()])].map((id) => newRow({ id })), ...newRows()]),
      condition: () =>
        pick([
          where.idIn(someId(), someId()),
          where.idIn(someId()),
          where.amountOver(60 + below(40)),
          where.both(where.partIs(pick(PARTS)), where.amountOver(below(50))),
        ]),
    };
  };
}

const isByPart = ({ partitioning }) => PARTITIONINGS[partitioning].keyOf !== undefined;

/** Changes of rows, which are drawn twice as often as the others. */
export const ROW_GENERATORS = {
  insert: ({ newRows, branch }) => steps.insert(newRows(), branch),
  delete: ({ condition, branch }) => steps.remove(condition(), branch),
  update: ({ condition, pick, branch }) =>
    steps.update(condition(), pick([{ more: 1 }, { more: -7, part: pick(PARTS) }]), branch),
  merge: ({ keyedRows, pick, branch }) =>
    steps.merge(keyedRows(), { deleteUnmatched: pick([undefined, where.amountOver(80)]), branch }),
  upsert: ({ model, keyedRows, branch }) => model.formatVersion > 1 && steps.upsert(keyedRows(), branch),
  compact: steps.compact,
  revert: ({ model, pick }) =>
    revertible(model).length > 2 && revert(model, pick(revertible(model).slice(0, 6))),
};

export const OTHER_GENERATORS = {
  // The second change must keep the first one's deletes.
  "two changes to one file"({ newRows, branch }) {
    const rows = newRows({ part: "a" });
    const [first, second] = rows.map(({ id }) => where.idIn(id));
    return [
      steps.insert(rows, branch),
      steps.remove(first, branch),
      steps.update(second, { more: 1 }, branch),
    ];
  },
  overwrite: ({ newRows, branch }) => steps.overwriteAll([...newRows(), ...newRows()], branch),
  "replace where": ({ newRows, branch }) =>
    steps.replaceWhere(where.amountOver(70), newRows({ amount: 75 }), branch),
  "static overwrite"({ model, pick, newRows, branch }) {
    const part = pick(PARTS);
    return isByPart(model) && steps.overwriteStatic(part, newRows({ part }), branch);
  },
  "dynamic overwrite": ({ model, newRow, branch }) =>
    isByPart(model) && {
      ...steps.overwriteDynamic([newRow(), newRow()], branch),
      refusal: model.hasHadOtherSpec ? /partitioned in an earlier way/ : undefined,
    },

  // A name may be that of a dropped column, whose values must not come back.
  "add column"({ model, unique, pick }) {
    const name = EXTRA_NAMES.find((free) => !model.columns.some((column) => column.name === free));
    const initial = model.formatVersion === 3 ? pick([undefined, 7]) : undefined;
    return name !== undefined && steps.addColumn({ key: unique("extra"), name, initial });
  },
  "drop column": ({ model, canRename, pick }) =>
    canRename && model.columns.length > 4 && steps.dropColumn(pick(model.columns.slice(4)).key),
  "rename column": ({ model, canRename, pick, unique }) =>
    canRename && steps.renameColumn(pick(model.columns.slice(1)).key, unique("renamed")),
  "widen column"({ model, canRename, pick }) {
    const column = pick(model.columns.filter(({ key, isWide }) => key !== "part" && !isWide));
    return canRename && column !== undefined && steps.widenColumn(column.key);
  },
  partitioning({ model, isIceberg, pick }) {
    const others = Object.keys(PARTITIONINGS).filter(
      (name) => name !== model.partitioning && (isIceberg || !PARTITIONINGS[name].isIcebergOnly),
    );
    return steps.partitionBy(pick(others));
  },
  upgrade: ({ model }) =>
    model.formatVersion < 3 && model.versions.length > 12 && steps.upgrade(model.formatVersion + 1),

  branch: ({ isIceberg, pick }) => isIceberg && steps.setRef("branch", pick(["dev", "fix"])),
  tag: ({ isIceberg, unique, version }) => isIceberg && steps.setRef("tag", unique("tag"), version),
  "drop ref"({ refs, pick }) {
    const names = [...refs("tag"), ...refs("branch")];
    return names.length > 1 && steps.dropRef(pick(names));
  },
  "fast-forward": ({ isIceberg, newRows, condition }) =>
    isIceberg && [
      steps.setRef("branch", "audit"),
      steps.insert(newRows(), "audit"),
      steps.remove(condition(), "audit"),
      steps.fastForward("audit"),
    ],
  "cherry-pick": ({ model, refs, pick, newRows }) =>
    refs("branch").length > 0 && [
      steps.insert(newRows(), pick(refs("branch"))),
      steps.cherryPick(model.versions.length),
    ],
  "go back": ({ model, pick }) =>
    retainedOf(model).length > 1 && steps.goBack(pick(retainedOf(model).slice(-6, -1))),

  cluster: ({ pick }) => steps.cluster(pick([true, false])),
  "rewrite deletes": ({ model }) => model.formatVersion !== 1 && steps.rewriteDeletes(),
  "rewrite manifests": ({ isIceberg }) => isIceberg && steps.rewriteManifests(),
  checkpoint: ({ isIceberg }) => !isIceberg && steps.checkpoint(),
  expire: ({ model, below }) => model.versions.length > 15 && steps.expire(1 + below(4)),
  "remove orphans": ({ isIceberg, pick }) => isIceberg && steps.removeOrphans(pick([true, false])),
};
