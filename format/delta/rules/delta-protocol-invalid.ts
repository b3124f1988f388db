import { type ArrayNode, type ObjectNode, headSpan, intOf, isUnset } from "../../codec/json/node";
import { type Fix, type Problem, quoted } from "../../model/finding";
import { LISTED_FROM } from "../log/protocol";
import { type DeltaRule, bodiesOf, stringsIn } from "./document/document";
import { protocol } from "./document/examples";

const SIDES = [
  { side: "reader", versionKey: "minReaderVersion", listKey: "readerFeatures" },
  { side: "writer", versionKey: "minWriterVersion", listKey: "writerFeatures" },
] as const;

export const protocolInvalid: DeltaRule = {
  code: "delta-protocol-invalid",
  severity: "error",
  explanation:
    "`readerFeatures` goes with reader version 3 and `writerFeatures` with writer version 7, always and only. " +
    "Reader 3 needs writer 7, and every reader feature is a writer feature too. Engines refuse any other protocol.",

  *check(document) {
    for (const body of bodiesOf(document, "protocol")) yield* problemsOf(body);
  },

  cases: {
    "flags a reader feature that writers are not told of": protocol(
      3,
      7,
      '"readerFeatures": [«"deletionVectors"»]',
      '"writerFeatures": ["appendOnly"]',
    ),
    "flags reader features below version 3": protocol(1, 7, '«"readerFeatures"»: []', '"writerFeatures": []'),
    "flags writer features below version 7": protocol(1, 2, '«"writerFeatures"»: ["appendOnly"]'),
    "flags reader 3 with no list": protocol("«3»", 7, '"writerFeatures": []'),
    "flags writer 7 with no list": protocol(1, "«7»", '"writerFeatures": null'),
    "flags reader 3 with an older writer once": protocol(
      3,
      "«5»",
      '"readerFeatures": []',
      '"writerFeatures": []',
    ),
    "flags a version below 1": protocol("«0»", 2),
    "accepts null lists": protocol(1, 2, '"readerFeatures": null', '"writerFeatures": null'),
    "accepts writer features alone": protocol(2, 7, '"writerFeatures": ["columnMapping"]'),
    "accepts matching lists": protocol(3, 7, '"readerFeatures": ["a"]', '"writerFeatures": ["b", "a"]'),
    "accepts versions from the future": protocol(4, 8, '"readerFeatures": ["a"]'),
  },
};

function* problemsOf(body: ObjectNode): Generator<Problem> {
  const [reader, writer] = SIDES.map(({ versionKey }) => intOf(body.members.get(versionKey)));
  if (reader === undefined || writer === undefined) return;
  if (reader.value > LISTED_FROM.reader || writer.value > LISTED_FROM.writer) return;
  if (reader.value === LISTED_FROM.reader && writer.value < LISTED_FROM.writer) {
    yield {
      span: writer.span,
      message: `Reader version 3 needs writer version 7, not ${writer.value}. Engines refuse the table. Raise it, and list the writer features.`,
    };
    return;
  }
  for (const { side, listKey } of SIDES) {
    const { value, span } = side === "reader" ? reader : writer;
    const list = body.members.get(listKey);
    if (value < 1) {
      yield {
        span,
        message: `There is no ${side} version ${value}. Engines refuse the table. Restore the version.`,
      };
    } else if (value === LISTED_FROM[side] && isUnset(body, listKey)) {
      yield {
        span,
        message: `Version ${value} for ${side}s needs "${listKey}". Engines refuse the table. List the features that it uses.`,
      };
    } else if (value !== LISTED_FROM[side] && list?.kind === "array") {
      yield {
        span: headSpan(list),
        message: `"${listKey}" goes only with ${side} version ${LISTED_FROM[side]}, not ${value}. Engines refuse the table. Remove the list, or raise the version.`,
      };
    }
  }

  const writers = body.members.get("writerFeatures");
  if (reader.value !== LISTED_FROM.reader || writers?.kind !== "array" || !writers.complete) return;
  const listed = new Set(stringsIn(writers).map(({ value }) => value));
  const readers = stringsIn(body.members.get("readerFeatures"));
  const unlisted = readers.filter(({ value }) => !listed.has(value));
  const fix = additionTo(writers, [...new Set(unlisted.map(({ value }) => value))]);
  for (const { value, span } of unlisted) {
    yield {
      span,
      message: `The reader feature ${quoted(value)} is not in "writerFeatures". Engines refuse the table. Add it there.`,
      fix,
    };
  }
}

function additionTo(list: ArrayNode, names: readonly string[]): Fix {
  const last = list.items.at(-1);
  const end = last?.end ?? list.start + 1;
  const text = `${last === undefined ? "" : ","}${names.map((name) => JSON.stringify(name)).join(",")}`;
  return {
    title: `Add the reader feature${names.length > 1 ? "s" : ""} to "writerFeatures"`,
    changes: [{ span: { start: end, end }, text }],
  };
}
