// An Operation as the Spark SQL that makes the same change to a table of the same format.
import path from "node:path";
import * as definitions from "./definitions";
import { TableError } from "../../base/errors";
import type { Operation, OperationOf } from "../../model/operation";
import type { Work } from "../../model/work";
import { TABLE_NAME } from "../../sql/table-names";
import { withSparkQuotes } from "../../sql/dialect";
import { maintenanceSql, timestampSql } from "./maintenance";
import { deleteOrUpdateSql, insertSql, mergeSql } from "./row-changes";
import { notInSpark, pathsSql, sparkName, sparkPath, sparkText, words } from "./text";
import { type SparkTarget, Translator, tableSql, callSql, mapSql } from "./translator";

async function rollBackSql(
  translator: Translator,
  { to, anyVersion }: OperationOf<"roll-back">,
): Promise<string> {
  const { target } = translator;
  if (target.format === "delta")
    return `RESTORE TABLE ${tableSql(target)} TO VERSION AS OF ${await translator.versionId(to)}`;
  const timestamp = to.kind === "timestamp" && anyVersion !== true && timestampSql(translator, to.timestamp);
  if (timestamp) return callSql(translator, "rollback_to_timestamp", { timestamp });
  const name = anyVersion === true ? "set_current_snapshot" : "rollback_to_snapshot";
  return callSql(translator, name, { snapshot_id: `${await translator.versionId(to)}L` });
}

/**
 * Delta stores constraints in Spark's dialect. If Lakescope can enforce this one, it is printed as Lakescope would
 * store it, so that Lakescope can still write the table afterwards.
 */
async function checkSql(translator: Translator, condition: string): Promise<string> {
  const stored = withSparkQuotes(condition, translator.scope.dialect);
  const { ensureMeansAsStored, openSession, translateStored } = await import("../../engine");
  await using session = await openSession(translator.signal, translator.scope);
  try {
    await ensureMeansAsStored(session, condition, translator.fields);
    await translateStored(session, stored, "The constraint", translator.fields);
    if (!stored.includes("${")) return stored;
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
  }
  return await translator.expression(condition);
}

async function statementsOf(translator: Translator, change: Operation): Promise<string | string[]> {
  const { target, scope } = translator;
  const alter = (...parts: (string | false | undefined)[]): string =>
    words("ALTER TABLE", tableSql(target), ...parts);
  const ifExists = "ifExists" in change && change.ifExists && "IF EXISTS";
  switch (change.kind) {
    case "create-table":
    case "replace-table":
      if ("snapshotOf" in change)
        throw notInSpark("snapshot of a folder", "Create the table, and call add_files.");
      return definitions.createTableSql(translator, change);
    case "convert-to-delta": {
      const columns = change.partitionColumns ?? [];
      return words(
        `CONVERT TO DELTA parquet.${sparkName(target.location)}`,
        columns.length > 0 && `PARTITIONED BY ${definitions.columnsSql(columns)}`,
      );
    }
    case "add-files":
      return callSql(translator, "add_files", {
        source_table: sparkText(`\`parquet\`.${sparkName(path.resolve(scope.folder ?? "", change.source))}`),
        partition_filter: mapSql(change.partitionFilter),
      });
    case "insert":
    case "overwrite":
      return insertSql(translator, change);
    case "delete":
    case "update":
      return deleteOrUpdateSql(translator, change);
    case "merge":
      return mergeSql(translator, change);
    case "add-columns":
      return alter("ADD COLUMNS", definitions.columnsSql(change.columns));
    case "rename-column":
      return alter("RENAME COLUMN", sparkPath(change.column), "TO", sparkName(change.name));
    case "drop-columns":
      return alter("DROP COLUMNS", ifExists, `(${pathsSql(change.columns)})`);
    case "alter-column":
      return definitions.alterColumnSql(change).map((clause) => alter(clause));
    case "set-identifier-fields":
      if (change.columns.length === 0)
        throw notInSpark("statement that drops identifier fields without naming them");
      return alter(change.drop === true ? "DROP" : "SET", "IDENTIFIER FIELDS", pathsSql(change.columns));
    case "add-partition-field":
      return alter("ADD PARTITION FIELD", definitions.partitionFieldSql(change.field));
    case "drop-partition-field":
      return alter("DROP PARTITION FIELD", definitions.termSql(change.field));
    case "replace-partition-field":
      return alter(
        "REPLACE PARTITION FIELD",
        definitions.termSql(change.field),
        "WITH",
        definitions.partitionFieldSql(change.replacement),
      );
    case "set-sort-order":
      return definitions.sortOrderSql(change).map((clause) => alter(clause));
    case "add-constraint":
      return alter(
        "ADD CONSTRAINT",
        sparkName(change.name),
        `CHECK (${await checkSql(translator, change.condition)})`,
      );
    case "drop-constraint":
      return alter("DROP CONSTRAINT", ifExists, sparkName(change.name));
    case "set-properties":
      return alter("SET", definitions.propertiesSql(change.properties));
    case "unset-properties":
      return alter("UNSET TBLPROPERTIES", ifExists, `(${change.keys.map(sparkText).join(", ")})`);
    case "create-ref":
      return alter(await definitions.createRefSql(translator, change));
    case "drop-ref":
      return alter("DROP", change.type.toUpperCase(), ifExists, sparkName(change.name));
    case "fast-forward":
      return callSql(translator, "fast_forward", {
        branch: sparkText(change.branch),
        to: sparkText(change.to),
      });
    case "cherry-pick":
      return callSql(translator, "cherrypick_snapshot", { snapshot_id: `${change.snapshotId}L` });
    case "publish-changes":
      return callSql(translator, "publish_changes", { wap_id: sparkText(change.wapId) });
    case "rewrite-table-path":
      return callSql(translator, "rewrite_table_path", {
        source_prefix: sparkText(change.sourcePrefix),
        target_prefix: sparkText(change.targetPrefix),
        start_version: change.startVersion && sparkText(change.startVersion),
        end_version: change.endVersion && sparkText(change.endVersion),
        staging_location: change.stagingLocation && sparkText(change.stagingLocation),
        create_file_list: change.createFileList?.toString(),
      });
    case "roll-back":
      return rollBackSql(translator, change);
    case "create-namespace":
      return words("CREATE NAMESPACE", change.ifNotExists && "IF NOT EXISTS", sparkPath(target.name));
    case "drop-namespace":
      return words("DROP NAMESPACE", ifExists, sparkPath(target.name));
    case "register-table":
      return callSql(translator, "register_table", { metadata_file: sparkText(change.metadataFile) });
    case "rename-table":
      return alter("RENAME TO", sparkPath(change.to));
    case "drop-table":
      return words("DROP TABLE", ifExists, tableSql(target));
    case "upsert":
      throw notInSpark("upsert by equality deletes", "Write a MERGE INTO on the identifier fields.");
    case "revert":
    case "restore-rows":
      throw notInSpark("statement that undoes some rows and keeps later commits");
    case "set-partitioning":
      throw notInSpark("statement that sets the whole partitioning", "Add and drop its fields one by one.");
    case "repartition":
      throw notInSpark("statement that repartitions a table and keeps its properties and constraints");
    case "rewrite-columns":
      throw notInSpark("statement that rewrites a table's columns and keeps its properties and constraints");
    case "repair":
      throw notInSpark("statement that makes this repair");
    case "adopt-copy":
      throw notInSpark("statement that adopts a copied table");
    default:
      // The compiler refuses a new kind here, unless it is maintenance.
      return maintenanceSql(translator, change);
  }
}

/** Statements that each end in a semicolon and a line break. Throws, with the reason, if Spark has no equivalent. */
export async function sparkSql(
  operation: Operation,
  target: SparkTarget,
  { scope = {}, signal }: Work,
): Promise<string> {
  const fields = (await target.table?.stateAt(undefined, signal))?.fields ?? [];
  const alias = ("alias" in operation ? operation.alias : undefined) ?? TABLE_NAME;
  const translator = new Translator(target, fields, alias, scope, signal);
  const statements = [await statementsOf(translator, operation)].flat();
  const zone = scope.timeZone ?? (translator.usesTimeZone ? "UTC" : undefined);
  return [...(zone === undefined ? [] : [`SET TIME ZONE ${sparkText(zone)}`]), ...statements]
    .map((each) => `${each};\n`)
    .join("");
}
