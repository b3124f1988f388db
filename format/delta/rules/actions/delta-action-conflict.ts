import { type JsonNode, headSpan, stringOf } from "../../../codec/json/node";
import { type Fix, type Problem, quoted } from "../../../model/finding";
import { decodeLogPath } from "../../log/actions";
import { type ActionNode, type DeltaRule, memberOf } from "../document/document";
import { add, lines, protocol, remove, vector } from "../document/examples";

/** The member that tells two actions of a kind apart. Where there is none, a commit may have only one. */
const IDENTITIES = new Map([
  ["metaData", undefined],
  ["protocol", undefined],
  ["add", "path"],
  ["remove", "path"],
  ["txn", "appId"],
  ["domainMetadata", "domain"],
]);

export const actionConflict: DeltaRule = {
  code: "delta-action-conflict",
  severity: "error",
  explanation:
    "The actions of a commit have no order, so two that contradict each other leave the result to chance: two " +
    "`metaData` or `protocol` actions, or one path added with two deletion vectors. Any other repeated path, " +
    "application or domain is a warning, as is a file both added and removed. A compacted log may repeat actions.",

  *check({ text, kind: fileKind, actions }) {
    if (fileKind === "compaction") return;
    const seen = new Map<string, ActionNode>();
    for (const action of actions) {
      const { kind, body } = action;
      // A checkpoint keeps a tombstone for each deletion vector that a file has had.
      if (!IDENTITIES.has(kind) || (fileKind === "checkpoint" && kind === "remove")) continue;
      const key = IDENTITIES.get(kind);
      const identity =
        key === undefined ? { value: "", span: headSpan(body) } : stringOf(memberOf(body, key));
      if (identity === undefined) continue;
      const { span } = identity;
      const name = key === "path" ? decodeLogPath(identity.value) : identity.value;
      const earlier = seen.get(`${kind} ${name}`);
      const opposite = key === "path" ? seen.get(`${kind === "add" ? "remove" : "add"} ${name}`) : undefined;
      if (earlier !== undefined) {
        const fix = removalOfCopy(text, earlier, action);
        yield { span, ...repetition(name, earlier, action), ...(fix && { fix }) };
      } else if (opposite !== undefined && vectorIdOf(opposite.body) === vectorIdOf(body)) {
        yield {
          span,
          severity: "warning",
          message: `${quoted(name)} is both added and removed. Engines disagree on whether its rows are in the table. Keep one of the two actions.`,
        };
      }
      seen.set(`${kind} ${name}`, action);
    }
  },

  cases: {
    "flags two protocols": lines(protocol(1, 2), `{«"protocol"»: {"minReaderVersion": 2}}`),
    "flags two metaData actions": lines(`{"metaData": {}}`, `{«"metaData"»: {}}`),
    "flags a path added with two vectors": lines(add('"a"', vector(1)), add('«"a"»', vector(2))),
    "warns of a path added twice, however it is escaped": lines(add('"a=1"'), add('«warning:"a%3D1"»')),
    "warns of a path removed twice": lines(remove('"a"'), remove('«warning:"a"»', vector(1))),
    "warns of a file both added and removed": lines(add('"a"'), remove('«warning:"a"»')),
    "warns of a repeated application": lines(`{"txn": {"appId": "a"}}`, `{"txn": {"appId": «warning:"a"»}}`),
    "warns of a repeated domain": lines(
      `{"domainMetadata": {"domain": "a"}}`,
      `{"domainMetadata": {"domain": «warning:"a"»}}`,
    ),
    "accepts a new vector for a file": lines(remove('"a"', vector(1)), add('"a"', vector(2))),
    "accepts one name in different roles": lines(add('"a"'), add('"A"'), `{"txn": {"appId": "a"}}`),
  },
};

function vectorIdOf(body: JsonNode): string {
  const descriptor = memberOf(body, "deletionVector");
  return ["storageType", "pathOrInlineDv", "offset"]
    .map((key) => memberOf(descriptor, key))
    .map((node) => (node?.kind === "string" || node?.kind === "number" ? node.text : ""))
    .join(" ");
}

function repetition(name: string, earlier: ActionNode, { kind, body }: ActionNode): Omit<Problem, "span"> {
  if (IDENTITIES.get(kind) === undefined)
    return {
      message: `This is a second "${kind}" action. Engines refuse the table, or use either. Keep one.`,
    };
  if (kind === "add" && vectorIdOf(earlier.body) !== vectorIdOf(body)) {
    return {
      message: `${quoted(name)} is added with two different deletion vectors. Engines read its rows twice. Keep one of the two actions.`,
    };
  }
  return {
    severity: "warning",
    message: `An earlier "${kind}" action here also names ${quoted(name)}. Engines may use either. Keep one.`,
  };
}

function removalOfCopy(
  text: string,
  { holder: original }: ActionNode,
  { holder }: ActionNode,
): Fix | undefined {
  if (text.slice(original.start, original.end) !== text.slice(holder.start, holder.end)) return undefined;
  if (text[holder.start - 1] !== "\n" || text[holder.end] === ",") return undefined;
  const start = holder.start - (text[holder.start - 2] === "\r" ? 2 : 1);
  return { title: "Remove the copy", changes: [{ span: { start, end: holder.end }, text: "" }] };
}
