// The client asks the server's questions, and the answers become settings and secrets.
import { expect, test, vi } from "vitest";
import { askAll } from "../../../client/connections/questions";
import { connectionForms } from "../../../server/connections/forms";
import { surroundings } from "../../support/connections";

const user = vi.hoisted(() => ({ replies: [] }));

vi.mock("../../../client/prompts/ask", () => ({
  async ask({ check }) {
    const text = user.replies.shift();
    const problem = text === "" ? undefined : check(text);
    if (problem !== undefined) throw new Error(problem);
    return text;
  },
  async pick({ choices }) {
    const chosen = user.replies.shift();
    return choices.find(({ label }) => label === chosen).value;
  },
  browse: async () => user.replies.shift(),
}));

async function answer(kind, label, settings, replies, stored?) {
  const { given } = surroundings({ "home/.aws/config": "[profile data]\n" });
  const forms = JSON.parse(JSON.stringify(await connectionForms(given, settings)));
  const answers = { settings: structuredClone(settings), secrets: {} };
  user.replies = [...replies];
  await askAll(
    "",
    answers,
    forms.find((form) => form.kind === kind).topics.find((topic) => topic.label === label),
    stored,
  );
  expect(user.replies).toEqual([]);
  return answers;
}

const uri = "http://127.0.0.1:1";
const rest = { type: "rest", uri };
const signed = { ...rest, auth: "sigv4", sigv4: { service: "glue" } };
const NO_TOKENS = { token: "", credential: "" };
const NO_KEYS = { accessKeyId: "", secretAccessKey: "", sessionToken: "" };

test.each([
  ["REST", "Sign-in", signed, ["None"], rest, NO_TOKENS],
  [
    "REST",
    "Sign-in",
    rest,
    ["Bearer Token", " t "],
    { ...rest, auth: "token" },
    { ...NO_TOKENS, token: "t" },
  ],
  [
    "REST",
    "Sign-in",
    { ...rest, oauth2: { audience: "a", serverUri: uri } },
    ["OAuth2 Client", "id", "secret", "", "ALL"],
    { ...rest, auth: "oauth2", oauth2: { audience: "a", scope: "ALL" } },
    { token: "", credential: "id:secret" },
  ],
  [
    "REST",
    "Sign-in",
    rest,
    ["AWS Signature (SigV4)", "glue", "", "data"],
    { ...signed, sigv4: { service: "glue", profile: "data" } },
    { ...NO_TOKENS, ...NO_KEYS, catalogConsent: "yes" },
  ],
  ["REST", "Storage", signed, [uri], { ...signed, s3: { endpoint: uri } }, { storageConsent: "yes" }],
  [
    "REST",
    "Storage",
    { ...rest, s3: { profile: "data" } },
    [uri, "Access Key…", "ASIA1", "key", "session"],
    { ...rest, s3: { endpoint: uri } },
    { accessKeyId: "ASIA1", secretAccessKey: "key", sessionToken: "session", storageConsent: "yes" },
  ],
  [
    "Glue",
    "Credentials",
    { type: "glue" },
    ["Access Key…", "AKIA1", "key"],
    { type: "glue" },
    { ...NO_KEYS, accessKeyId: "AKIA1", secretAccessKey: "key", catalogConsent: "yes" },
  ],
  [
    "REST",
    "Encryption",
    rest,
    ["SSE-KMS", "k"],
    { ...rest, s3: { sse: { type: "kms", key: "k" } } },
    { sseKey: "" },
  ],
  ["REST", "Encryption", rest, ["SSE-C", "k"], { ...rest, s3: { sse: { type: "custom" } } }, { sseKey: "k" }],
  ["REST", "Spark", rest, ["sc://h", "", "t"], { ...rest, spark: { url: "sc://h" } }, { sparkToken: "t" }],
  ["REST", "Spark", { ...rest, spark: { url: "sc://h", catalog: "c" } }, [""], rest, { sparkToken: "" }],
  ["REST", "Address", rest, ["127.0.0.1:1/v1", uri], rest, {}],
  ["REST", "Address", rest, [`${uri}/v1`, `${uri}/v1`], { ...rest, uri: `${uri}/v1` }, {}],
  ["S3", "Delta Writers", { type: "s3" }, ["Yes"], { type: "s3", conditionalPuts: true }, {}],
  ["PostgreSQL", "Password", { type: "sql" }, [" a b "], { type: "sql" }, { password: " a b " }],
  ["SQLite", "File", { type: "sql" }, ["/c.db"], { type: "sql", uri: "sqlite:////c.db" }, {}],
])("%s, %s: %j with the answers %j", async (kind, label, before, replies, settings, secrets) => {
  expect(await answer(kind, label, before, replies)).toEqual({ settings, secrets });
});

test.each([
  ["REST", "Spark", ["sc://h/", "", "Keep the Stored One"], "sparkToken"],
  ["REST", "Storage", [uri, "Keep the Stored Key"], "accessKeyId"],
])("%s, %s: a stored secret can be kept", async (kind, label, replies, secret) => {
  expect((await answer(kind, label, rest, replies, [secret])).secrets).not.toHaveProperty(secret);
});

test.each([
  ["postgresql://me:secret@127.0.0.1/db", "Leave the password or token out"],
  ["mysql://127.0.0.1/db", "It must look like postgresql://"],
])("the address %s is refused", async (address, problem) => {
  await expect(answer("PostgreSQL", "Address", { type: "sql" }, [address])).rejects.toThrow(problem);
});
