import { countText } from "../../../base/display";
import { type TableError, asTableError } from "../../../base/errors";
import { fileName, remoteScheme } from "../../../storage/location";
import { type FindingLocation, type TableFinding, notCheckedFinding } from "../../../common/lint/table-rule";

/** Files that could not be checked. Those of one kind with one cause make one finding, however many they are. */
export class Unchecked {
  readonly #groups = new Map<
    string,
    { noun: string; first: string; cause: TableError; count: number; at?: FindingLocation }
  >();

  /** Throws the error again if it is a cancellation. */
  add(noun: string, location: string, error: unknown, at?: FindingLocation): void {
    const cause = asTableError(error);
    if (cause.code === "cancelled") throw error;
    const key = [noun, cause.code, cause.remedy, remoteScheme(location)].join("\0");
    const group = this.#groups.get(key) ?? { noun, first: location, cause, count: 0, at };
    group.count++;
    this.#groups.set(key, group);
  }

  findings(fallback: FindingLocation): TableFinding[] {
    return [...this.#groups.values()].map(({ noun, first, cause, count, at = fallback }) => {
      const others = count > 1 ? `, like ${countText(count - 1, "other")},` : "";
      return notCheckedFinding(at, `The ${noun} ${fileName(first)}${others}`, cause);
    });
  }
}
