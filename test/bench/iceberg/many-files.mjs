import { generated, node, run } from "../support/programs.mjs";

/** The folder of an Iceberg table with this many data files. */
export function tableOfFiles(count) {
  return generated(`iceberg-${count}-files`, (folder) =>
    run(node("iceberg/write-many-files.mjs", folder, String(count))),
  );
}
