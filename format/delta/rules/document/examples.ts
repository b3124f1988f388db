// Pieces of a log for the rules' cases. A case holds only what its rule reads.

export function lines(...actions: readonly string[]): string {
  return actions.join("\n");
}

function action(kind: string, ...members: readonly string[]): string {
  return `{"${kind}": {${members.join(", ")}}}`;
}

/** `path` is JSON, so it needs its quotes. */
export function add(path: string, ...members: readonly string[]): string {
  return action("add", `"path": ${path}`, ...members);
}

export function remove(path: string, ...members: readonly string[]): string {
  return action("remove", `"path": ${path}`, ...members);
}

export function vector(offset: number): string {
  return `"deletionVector": {"storageType": "u", "pathOrInlineDv": "x", "offset": ${offset}}`;
}

export function protocol(
  reader: number | string,
  writer: number | string,
  ...members: readonly string[]
): string {
  return action("protocol", `"minReaderVersion": ${reader}`, `"minWriterVersion": ${writer}`, ...members);
}

export function properties(...members: readonly string[]): string {
  return action("metaData", `"configuration": {${members.join(", ")}}`);
}

export function schemaString(json: string): string {
  return action("metaData", `"schemaString": ${JSON.stringify(json)}`);
}

/** `name` and `type` are JSON. */
export function field(name: string, type: string): string {
  return `{"name":${name},"type":${type}}`;
}

export function struct(...fields: readonly string[]): string {
  return `{"type":"struct","fields":[${fields.join(",")}]}`;
}

export function columns(...fields: readonly string[]): string {
  return schemaString(struct(...fields));
}
