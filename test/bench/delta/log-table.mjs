import { generated, python, run } from "../support/programs.mjs";

/** A Delta table with a checkpoint of that many files, and that many commits after it. */
export function logTable(files, commits) {
  return generated(`delta-log-${files}-${commits}`, (folder) =>
    run(python("delta/make_log.py", folder, String(files), String(commits))),
  );
}
