// WITH SCHEMA EVOLUTION: which fields a MERGE or an INSERT adds or widens, and the plain statement that is then left.
import { listText } from "../../base/display";
import { invalid, unsupported } from "../../base/errors";
import { sourceColumns } from "../../engine";
import type { Assignment, MergeClause, OperationOf } from "../../model/operation";
import type { Plan } from "../../model/plan";
import { type DataType, type Field, byName, childrenOf, isNested } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { valuesRows } from "../../sql/dialect";
import { isSameName } from "../../sql/duckdb/tree";
import { selectAllFromFile } from "../../sql/select-all";
import { TABLE_NAME } from "../../sql/table-names";
import { inBackticks, pathAt, tokenize } from "../../sql/tokens";
import type { Description } from "../plans";

type Path = readonly string[];

/** A field of the source, at the path that it has or gets in the table. */
interface PlacedType {
  readonly path: Path;
  readonly type: DataType;
}

export interface Evolution {
  readonly added: readonly PlacedType[];
  readonly widened: readonly PlacedType[];
}

export const NO_EVOLUTION: Evolution = { added: [], widened: [] };

/** What a format supplies. */
export interface EvolutionRules {
  readonly table: Table;
  readonly fields: readonly Field[];
  /** Whether a column takes the source's type. If not, the values are converted to the column's. */
  readonly widens: (from: DataType, to: DataType) => boolean;
}

/** The source's columns. A type that is only guessed from a file's text never widens a column. */
async function sourceOf(
  given: EvolutionRules,
  query: string,
  work: Work,
): Promise<{ alias: string; columns: Field[]; rules: EvolutionRules }> {
  const { isInferred, ...source } = await sourceColumns(given.table, given.fields, query, work);
  return { ...source, rules: isInferred ? { ...given, widens: () => false } : given };
}

function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((name, at) => isSameName(name, path[at]));
}

/** `wanted` are the paths that the statement assigns. The empty path stands for every column. */
function evolutionOf(
  { fields, widens }: EvolutionRules,
  columns: readonly Field[],
  wanted: readonly Path[],
): Evolution {
  const [added, widened]: [PlacedType[], PlacedType[]] = [[], []];
  const isWanted = (path: Path): boolean =>
    wanted.some((each) => startsWith(path, each) || startsWith(each, path));
  const pruned = (type: DataType, path: Path): DataType =>
    type.kind !== "struct"
      ? type
      : {
          kind: "struct",
          fields: type.fields
            .filter(({ name }) => isWanted([...path, name]))
            .map((field) => ({ ...field, type: pruned(field.type, [...path, field.name]) })),
        };
  function visit(own: readonly Field[], given: readonly Field[], parent: Path): void {
    for (const { name, type } of given) {
      const field = byName(own, name);
      const path = [...parent, field?.name ?? name];
      if (!isWanted(path)) continue;
      if (field === undefined) added.push({ path, type: pruned(type, path) });
      else if (!isNested(field.type) && widens(field.type, type)) widened.push({ path, type });
      // A map's key never changes.
      else if (field.type.kind === type.kind)
        visit(childrenOf(field.type), childrenOf(type).slice(type.kind === "map" ? 1 : 0), path);
    }
  }
  visit(fields, columns, []);
  return { added, widened };
}

/** The members of the table's structs that the source's structs of the same names lack. */
function lackedMembers(own: readonly Field[], given: readonly Field[], parent: Path = []): string[] {
  return own.flatMap(({ name, type }) => {
    const other = byName(given, name)?.type;
    if (other === undefined) return parent.length === 0 ? [] : [[...parent, name].join(".")];
    return other.kind === type.kind
      ? lackedMembers(childrenOf(type), childrenOf(other), [...parent, name])
      : [];
  });
}

/** Whether the value is just the source's field at this path. */
function isSourceField(value: string, alias: string, path: Path): boolean {
  const tokens = tokenize(value);
  const named = pathAt(tokens, 0);
  const isPath = (wanted: Path): boolean => named.length === wanted.length && startsWith(named, wanted);
  return tokens.length === named.length * 2 - 1 && (isPath(path) || isPath([alias, ...path]));
}

export async function evolvedMerge(
  given: EvolutionRules,
  merge: OperationOf<"merge">,
  work: Work,
): Promise<{ evolution: Evolution; statement: OperationOf<"merge"> }> {
  const { table, fields } = given;
  const { alias, columns, rules } = await sourceOf(given, `SELECT * FROM ${merge.source}`, work);
  const pathOf = ({ column }: Assignment): Path =>
    column.length > 1 &&
    isSameName(merge.alias ?? TABLE_NAME, column[0]) &&
    byName(fields, column[0] ?? "") === undefined
      ? column.slice(1)
      : column;
  // Delta follows the source for every column that is set. Spark does so for Iceberg only if the value is that column.
  const follows = (assignment: Assignment): boolean =>
    table.format === "delta" || isSourceField(assignment.value, alias, pathOf(assignment));
  const writing = merge.clauses.filter(
    ({ when, action }) => action !== "delete" && when !== "not-matched-by-source",
  );
  const wanted = writing.flatMap(({ assignments }) => assignments?.filter(follows).map(pathOf) ?? [[]]);

  function expanded(clause: MergeClause): MergeClause {
    if (!writing.includes(clause) || clause.assignments !== undefined) return clause;
    const lacked = clause.action === "update" ? lackedMembers(fields, columns) : [];
    if (lacked.length > 0)
      throw unsupported(
        `The source has no ${listText(lacked)}, and Spark's settings decide what UPDATE SET * then does to a struct.`,
        "Name the fields to set, as in SET address.zip = s.address.zip.",
      );
    // Here * stands for the source's columns, so one that it lacks stays as it is, or gets its default.
    const assignments = columns.map(({ name }) => ({
      column: [name],
      value: `${inBackticks(alias)}.${inBackticks(name)}`,
    }));
    return { ...clause, assignments };
  }
  return {
    evolution: evolutionOf(rules, columns, wanted),
    statement: { ...merge, clauses: merge.clauses.map(expanded) },
  };
}

/** By position, the source's first columns go to the table's whatever their names, and the rest are new. */
export async function evolvedInsert(
  given: EvolutionRules,
  insert: OperationOf<"insert">,
  work: Work,
): Promise<{ evolution: Evolution; statement: OperationOf<"insert"> }> {
  const { fields } = given;
  const statement = { ...insert, mergeSchema: undefined };
  if (valuesRows(insert.source) !== undefined) return { evolution: NO_EVOLUTION, statement };
  const { columns, rules } = await sourceOf(given, insert.source, work);
  const isFile =
    insert.columns === undefined && (await selectAllFromFile(work.scope ?? {}, insert.source)) !== undefined;
  if (insert.byName === true || isFile) return { evolution: evolutionOf(rules, columns, [[]]), statement };

  const constants = (insert.partition ?? []).map(({ column }) => byName(fields, column));
  const listed =
    insert.columns ?? fields.filter((field) => !constants.includes(field)).map(({ name }) => name);
  const placed = columns.map((column, at) => ({ ...column, name: listed[at] ?? column.name }));
  const clash = placed.slice(listed.length).find(({ name }) => byName(fields, name) !== undefined);
  if (clash !== undefined || lackedMembers(fields, placed).length > 0)
    throw invalid(
      `By position, the source's names do not fit the table's: ${clash?.name ?? listText(lackedMembers(fields, placed))}.`,
      "Add BY NAME, or put the columns and their fields in the table's order.",
    );
  // A list of columns is the statement's whole target, and a name in it that the table lacks is an error.
  const evolving = insert.columns === undefined ? placed : placed.filter(({ name }) => byName(fields, name));
  return { evolution: evolutionOf(rules, evolving, [[]]), statement };
}

export function evolutionWarnings({ summary, warnings = [] }: Description): string[] {
  return [`The schema changes too. ${summary}`, ...warnings];
}

/** As in Spark, the schema evolves even if no row changes. */
export async function orSchemaAlone(
  rows: Plan,
  planSchema: (() => Plan | Promise<Plan>) | undefined,
): Promise<Plan> {
  if (rows.preview.changesTable || planSchema === undefined) return rows;
  await rows[Symbol.asyncDispose]();
  const plan = await planSchema();
  return {
    ...plan,
    preview: { ...plan.preview, details: [rows.preview.summary, ...plan.preview.details] },
    expected: rows.expected,
    async apply(work) {
      const outcome = await plan.apply(work);
      return outcome.kind === "committed" ? { ...outcome, result: rows.expected } : outcome;
    },
  };
}
