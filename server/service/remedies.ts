// The formats' remedies call their table t. A statement may have changed another, and then t would be the wrong one.
import { type TableError, amended } from "../../format/base/errors";
import { isDefaultTableName } from "../../format/sql/table-names";
import { quoteIfNeeded } from "../../format/sql/tokens";

const IN_STATEMENT = /(?<=\b(?:TABLE|INTO|FROM|OPTIMIZE|VACUUM|HISTORY|DETAIL|TBLPROPERTIES) )t\b/g;
const IN_CALL = /(?<=[a-z]\(|table => )'t'/g;

/** The same failure, whose remedy calls the table as the statement did. */
export function withTableName(failure: TableError, name: readonly string[]): TableError {
  if (isDefaultTableName(name)) return failure;
  const written = name.map(quoteIfNeeded).join(".");
  const remedy = failure.remedy
    .replace(IN_STATEMENT, () => written)
    .replace(IN_CALL, () => `'${written.replaceAll("'", "''")}'`);
  return remedy === failure.remedy ? failure : amended(failure, { remedy });
}
