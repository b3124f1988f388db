// The plan for reading a Parquet schema as a table's: which leaves are read, and as which types.
import { present } from "../../base/errors";
import { annotationText } from "../../codec/parquet/annotations";
import type { ParquetFooter } from "../../codec/parquet/footer";
import {
  type Element,
  type ParquetColumn,
  leafType,
  physicalTypeOf,
  plainType,
} from "../../codec/parquet/schema";
import {
  type DataType,
  type Field,
  type LeafType,
  MAX_DECIMAL_PRECISION,
  childrenOf,
  isNested,
  mapChildren,
} from "../../model/schema";
import { mismatch } from "./projection";

/** Leaves are identified by their indexes in the footer. */
export interface ReadPlan {
  /** The file's columns, with the ids of the table's fields and the types that the engine gives them. */
  readonly fields: readonly Field[];
  /** For each top-level column. */
  readonly isRead: readonly boolean[];
  /** The leaves of the columns that are read. */
  readonly leaves: readonly number[];
  readonly wantedTypes: ReadonlyMap<number, DataType>;
  /** The leaves that are read by their physical type, because the table's type overrides their annotation. */
  readonly plainLeaves: ReadonlySet<number>;
  /** Whether to rebase dates and timestamps if the footer says that they are in Spark's legacy calendar. */
  readonly followsCalendar: boolean;
}

/** The narrowest of our types that holds every value of the leaf. */
export function engineTypeOf({ thrift, annotation }: Element): LeafType {
  if (annotation?.name === "FLOAT16") return { kind: "float" };
  if (annotation?.name !== "INT") return leafType(thrift);
  const { bits, isSigned } = annotation;
  if (isSigned) return { kind: bits === 8 ? "byte" : bits === 16 ? "short" : bits === 32 ? "int" : "long" };
  return bits === 64 ? { kind: "decimal", precision: 20, scale: 0 } : { kind: bits === 32 ? "long" : "int" };
}

/** Whether to ignore a leaf's annotation. A table that wants bytes or an integer gets them as they are stored. */
function isOverruled({ annotation }: Element, wanted: DataType): boolean {
  if (annotation === undefined) return false;
  switch (annotation.name) {
    case "UNKNOWN":
    case "DECIMAL":
    case "INT":
      return false;
    case "DATE":
    case "TIME":
    case "TIMESTAMP":
      return wanted.kind === "int" || wanted.kind === "long";
    // DuckDB would refuse text that is not JSON, and make an interval of twelve bytes.
    case "JSON":
    case "INTERVAL":
      return true;
    default:
      return wanted.kind === "binary" || wanted.kind === "fixed";
  }
}

/** The stored type's name, if DuckDB would drop some of its digits before the projection could check them. */
function inexactForm({ thrift, annotation }: Element, wanted: DataType): string | undefined {
  if (physicalTypeOf(thrift) === "int96" && wanted.kind.endsWith("_ns")) return "INT96";
  const isInexact =
    (annotation?.name === "DECIMAL" && annotation.precision > MAX_DECIMAL_PRECISION) ||
    (annotation?.name === "TIME" && annotation.unit === "NANOS" && wanted.kind === "time");
  return isInexact ? annotationText(annotation) : undefined;
}

function leavesRead({ leafOwners }: ParquetFooter, isRead: readonly boolean[]): number[] {
  return leafOwners.flatMap((owner, leaf) => (isRead[owner] === true ? [leaf] : []));
}

/** `identified` are the footer's fields with the ids of the table's. */
export function readPlanOf(
  location: string,
  footer: ParquetFooter,
  identified: readonly Field[],
  wanted: readonly Field[],
  followsCalendar: boolean,
): ReadPlan {
  const indexes = new Map(footer.leaves.map((leaf, index) => [leaf, index]));
  const wantedTypes = new Map<number, DataType>();
  const plainLeaves = new Set<number>();

  /** One field may be wanted twice, as when a struct is read whole and again for a key in it. */
  function typed(
    { element, children }: ParquetColumn,
    stored: Field,
    targets: readonly Field[],
    path: string,
  ): Field {
    const [target] = targets;
    if (target === undefined || stored.type.kind === "variant") return stored;
    if (isNested(stored.type)) {
      const columns = children.entries();
      const type = mapChildren(stored.type, (child) => {
        const [index, column] = present(columns.next().value, "a column");
        const inner = targets.flatMap(({ type: whole }) =>
          childrenOf(whole).filter(({ id }, at) =>
            whole.kind === "struct" ? id === child.id : at === index,
          ),
        );
        return typed(column, child, inner, `${path}.${inner[0]?.name ?? ""}`);
      });
      return { ...stored, type };
    }
    const inexact = inexactForm(element, target.type);
    if (inexact !== undefined) throw mismatch(location, path, inexact, target.type);
    const index = present(indexes.get(element), "a leaf");
    wantedTypes.set(index, target.type);
    if (!isOverruled(element, target.type)) return { ...stored, type: engineTypeOf(element) };
    plainLeaves.add(index);
    return { ...stored, type: plainType(element.thrift) };
  }

  const targetsOf = identified.map((stored) => wanted.filter(({ id }) => id === stored.id));
  const fields = identified.map((stored, index) => {
    const targets = targetsOf[index] ?? [];
    return typed(present(footer.columns[index], "a column"), stored, targets, targets[0]?.name ?? "");
  });
  const isRead = targetsOf.map((targets) => targets.length > 0);
  return { fields, isRead, leaves: leavesRead(footer, isRead), wantedTypes, plainLeaves, followsCalendar };
}

/** The plan for a file outside any table, whose columns keep their own types. */
export function standaloneReadPlan(footer: ParquetFooter, isRead = footer.fields.map(() => true)): ReadPlan {
  const leaves = leavesRead(footer, isRead);
  return {
    fields: footer.fields,
    isRead,
    leaves,
    wantedTypes: new Map(),
    plainLeaves: new Set(),
    followsCalendar: true,
  };
}
