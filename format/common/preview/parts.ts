// The parts of a definition that both formats have.
import type { DefinitionPart } from "../../model/definition-parts";
import { type Field, allFields, childrenOf, isNested, nameOf, typeText } from "../../model/schema";

/** What a format records about a column, beyond its `Field`. */
interface ColumnFacts {
  readonly type?: string;
  readonly default?: string;
  readonly isIdentifier?: boolean;
}

/** A nested type is only its kind, since its members have rows of their own. */
export function columnsPart(
  fields: readonly Field[],
  factsOf: (field: Field) => ColumnFacts,
): DefinitionPart {
  const positions = new Map(
    [fields, ...allFields(fields).map(({ field }) => childrenOf(field.type))].flatMap((siblings) =>
      siblings.map(({ id }, index) => [id, index + 1] as const),
    ),
  );
  return {
    title: "Columns",
    columns: {
      name: "string",
      type: "string",
      required: "boolean",
      identifier: "boolean",
      default: "string",
      comment: "string",
    },
    entries: allFields(fields).map((placed) => {
      const { id, type, required, doc = null } = placed.field;
      const facts = factsOf(placed.field);
      const spelled = facts.type ?? (isNested(type) ? type.kind : typeText(type));
      return {
        key: String(id),
        position: positions.get(id),
        cells: [
          nameOf(placed),
          spelled,
          required,
          facts.isIdentifier === true ? true : null,
          facts.default ?? null,
          doc,
        ],
      };
    }),
  };
}

/** A part whose entries are a name and a value, such as the properties. */
export function pairsPart(
  title: string,
  [name, value]: readonly [string, string],
  pairs: Iterable<readonly [string, string]>,
): DefinitionPart {
  return {
    title,
    columns: { [name]: "string", [value]: "string" },
    entries: Array.from(pairs, (pair) => ({ key: pair[0], cells: pair })),
  };
}

export function propertiesPart(properties: Iterable<readonly [string, string]>): DefinitionPart {
  const sorted = [...properties].sort(([left], [right]) => (left < right ? -1 : 1));
  return pairsPart("Properties", ["key", "value"], sorted);
}
