// A case is a table, a change to it, and the one finding that the change must cause, or none.
export const LIST = (index) => ["snapshots", index, "manifest-list"];

/** `at` defaults to the newest snapshot's manifest list, and `depth` to the rule's own. */
const raises =
  (severity) =>
  (title, table, change, message, options = {}) => ({ title, table, change, severity, message, ...options });
export const [error, warning, info] = ["error", "warning", "info"].map(raises);
export const accepts = (title, table, change = () => {}, options = {}) => ({
  title,
  table,
  change,
  ...options,
});

export function int(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32LE(value);
  return bytes;
}

export function double(value) {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleLE(value);
  return bytes;
}

export const set = (changes) => (target) => void Object.assign(target, changes);
export const tag = (table, index) =>
  table.editMetadata(
    ({ refs, snapshots }) => (refs.audit = { type: "tag", "snapshot-id": snapshots[index]["snapshot-id"] }),
  );
