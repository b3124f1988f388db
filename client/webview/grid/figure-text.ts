import type { Cell } from "../../../server/protocol";
import { bytesText } from "../../../server/protocol/plain-text";
import { fullText } from "./cells";

/** Formats a cell as a byte size if `label` names a size, and otherwise leaves it as it is. */
export function figureText(cell: Cell, label: string): string {
  const isSize = /bytes|^size$/.test(label) && /^\d+$/.test(fullText(cell));
  return isSize ? bytesText(Number(cell)) : fullText(cell);
}
