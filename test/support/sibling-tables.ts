// Tables in one folder, whose statements name each other.
import path from "node:path";
import { parseStatements } from "../../format/sql/statements/statements";
import { scopeOf } from "../../server/service/scope";
import { targetLocation } from "../../server/service/targets";
import { tableAt, temporaryFolder, work } from "./tables";

/** Plans a statement in a scope that has these tables, given as `{ name: location }`. */
function planAmong(locations, text, folder) {
  const names = { folder, tables: Object.entries(locations).map(([name, location]) => ({ name, location })) };
  const [statement] = parseStatements(text);
  const { service } = tableAt("");
  const scoped = { ...work, scope: scopeOf(service, names) };
  return service.plan(targetLocation(names, statement), statement.operation, scoped, {
    name: statement.table,
  });
}

export async function runAmong(locations, text, folder) {
  await using plan = await planAmong(locations, text, folder);
  const outcome = await plan.apply(work);
  if ("reason" in outcome) throw new Error(`${text} was ${outcome.kind}: ${outcome.reason}`);
  return { ...outcome, preview: plan.preview };
}

/** The tables `a` and `b`, which do not exist yet. The folder's name needs escaping in a URI. */
export function siblings() {
  const folder = path.join(temporaryFolder(), "50% of é+b");
  const locations = { a: path.join(folder, "a"), b: path.join(folder, "b") };
  return {
    folder,
    a: tableAt(locations.a),
    b: tableAt(locations.b),
    plan: (text) => planAmong(locations, text, folder),
    run: (text) => runAmong(locations, text, folder),
  };
}
