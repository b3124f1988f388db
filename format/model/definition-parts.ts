// A table's definition as small tables, such as its columns and its properties, which a preview compares.
import type { FeatureUse } from "./feature-use";
import type { Cell } from "./value";

export interface DefinitionEntry {
  /** Says which entry of another version is the same one. */
  readonly key: string;
  readonly cells: readonly Cell[];
  /** Its place among its siblings, from 1, in a part whose order matters. */
  readonly position?: number;
}

export interface DefinitionPart {
  /** Such as `Columns`. */
  readonly title: string;
  /** Each column's type by its name. */
  readonly columns: Readonly<Record<string, string>>;
  readonly entries: readonly DefinitionEntry[];
}

export interface DefinitionParts {
  readonly columns: DefinitionPart;
  readonly partitioning: DefinitionPart;
  readonly properties: DefinitionPart;
  /** Iceberg's format version, or Delta's protocol. */
  readonly protocol: DefinitionPart;
  readonly sortOrder?: DefinitionPart;
  readonly constraints?: DefinitionPart;
  readonly refs?: DefinitionPart;
  /** What the definition demands of an engine. The table's files may demand more. */
  readonly features: readonly FeatureUse[];
}
