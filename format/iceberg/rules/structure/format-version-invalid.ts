import { type ObjectNode, headSpan, intOf, lacksKey, valueSpan } from "../../../codec/json/node";
import type { Problem, Span } from "../../../model/finding";
import type { IcebergDocument, IcebergRule } from "../document/document";

const DRAFT_VERSION = 4;

export const formatVersionInvalid: IcebergRule = {
  code: "format-version-invalid",
  severity: "error",
  explanation:
    "Engines read `format-version` first, and refuse a table unless it is an integer that they know. " +
    "Versions 1 to 3 are adopted. No further rule runs on a later version or on the metadata of a view. " +
    "The draft version 4 and views are reported as info. So is a REST catalog's reply, whose `metadata` is " +
    "checked, unless the file is named as a table's version.",

  *check(document) {
    const { root, version, tree, isCommitted } = document;
    if (root.key !== undefined) yield restReplyProblem(root, document.text, tree.root, isCommitted);
    const node = root.members.get("format-version");
    const reason = reasonToStop(document);
    if (reason !== undefined) {
      yield reason;
    } else if (lacksKey(root, "format-version")) {
      yield {
        span: headSpan(root),
        message: 'The metadata lacks "format-version", so engines refuse to load it. Add it: 1, 2 or 3.',
      };
    } else if (node !== undefined && node.kind !== "damaged" && version === undefined) {
      yield {
        span: valueSpan(node),
        message: 'Engines refuse to load this "format-version". Write 1, 2 or 3, as a bare integer.',
      };
    }
  },

  cases: {
    "flags an unknown version": `{"format-version": «5»}`,
    "flags version 0": `{"format-version": «0»}`,
    "flags a quoted version": `{"format-version": «"2"»}`,
    "flags a fraction": `{"format-version": «2.0»}`,
    "flags no version": `«{»"location": "t"}`,
    "notes a REST catalog's reply": `{«info:"metadata"»: {"format-version": 2}}`,
    "notes the draft version": `{"format-version": «info:4»}`,
    "notes a view": `{"format-version": 1, «info:"view-uuid"»: "v"}`,
    "accepts version 1": `{"format-version": 1}`,
    "accepts version 3": `{"format-version": 3}`,
  },
};

function restReplyProblem(metadata: ObjectNode, text: string, reply: Span, isCommitted: boolean): Problem {
  const changes = [{ span: reply, text: text.slice(metadata.start, metadata.end) }];
  return {
    span: headSpan(metadata),
    severity: isCommitted ? "error" : "info",
    message: `This is a REST catalog's reply, and its "metadata" was checked. Engines cannot load a reply as a file. To store it, keep only that value.`,
    fix: metadata.complete ? { title: 'Keep only the value of "metadata"', changes } : undefined,
  };
}

/** Why the rules for v1 to v3 tables do not apply to the document, if they do not. */
export function reasonToStop({ root }: IcebergDocument): Problem | undefined {
  const { members } = root;
  const viewId = members.get("view-uuid");
  if (viewId !== undefined && !members.has("table-uuid")) {
    return {
      span: headSpan(viewId),
      severity: "info",
      message: "This is a view, so only its JSON was checked.",
    };
  }
  const version = intOf(members.get("format-version"));
  if (version === undefined || version.value < DRAFT_VERSION) return undefined;
  const { value, span } = version;
  return value === DRAFT_VERSION
    ? { span, severity: "info", message: `Format version ${value} is a draft, so only the JSON was checked.` }
    : { span, message: `There is no format version ${value}, so engines refuse the table. Write 1, 2 or 3.` };
}
